package deploy

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/plain"
)

// device turns the entries that have been merged into words, and finds their models.
func (r *esphomeReader) device(file string) (*Device, error) {
	d := &Device{file: file}
	if gain, _ := r.text(r.gain); gain != "" && gain != "1" {
		d.notes = append(d.notes, fmt.Sprintf("the microphone's gain_factor of %s is not applied: the audio is measured at its own level", plain.Text(gain)))
	}
	var voice *word
	for _, e := range r.models {
		w, err := r.word(e)
		if err != nil {
			return nil, err
		}
		// ESPHome knows its voice detector by the manifest's wake word, wherever that is listed.
		if w.keywords[0] == "vad" {
			voice = &w
		} else {
			d.words = append(d.words, w)
		}
	}
	if r.voice != nil {
		w, err := r.word(r.voice)
		if err != nil {
			return nil, err
		}
		voice = &w
	}
	for i := 0; voice != nil && i < len(d.words); i++ {
		d.words[i].gate(*voice)
	}
	return d, nil
}

// gate gives the word a voice detector's knobs.
func (w *word) gate(voice word) {
	if voice.err == nil && voice.spec.Options["model"] == "" && voice.keywords[0] != "vad" {
		voice.err = fmt.Errorf("%s is a wake word's model", voice.name)
	}
	if voice.err != nil {
		w.err = cmp.Or(w.err, fmt.Errorf("its voice detector: %w", voice.err))
	}
	w.spec.Options[VAD] = "on"
	if len(voice.spec.Settings) > 0 {
		// As a knob 0 means off. ESPHome rounds every cutoff under 1/255 down to 0.
		w.spec.Options[VAD] = number(cmp.Or(voice.spec.Settings[0], 0.001))
	}
	for knob, option := range map[string]string{VADModel: "model", VADWindow: Window} {
		if text := voice.spec.Options[option]; text != "" {
			w.spec.Options[knob] = text
		}
	}
	w.notes = append(w.notes, voice.notes...)
}

var entryKeys = []string{"id", "model", "probability_cutoff", "sliding_window_size", "internal", "raw_data_id"}

func (r *esphomeReader) word(e entry) (w word, err error) {
	texts := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(e)) {
		switch {
		case key == "model" || key == "defaults":
		case !slices.Contains(entryKeys, key):
			return w, e[key].errorf("a model has no key %q: it has %s", key, strings.Join(entryKeys, ", "))
		default:
			if texts[key], err = r.text(e[key]); err != nil {
				return w, err
			}
		}
	}
	source, err := r.source(e["model"])
	if err != nil {
		return w, err
	}
	w = r.find(cmp.Or(source, "vad"))
	w.target = ESPHome
	if v := e["probability_cutoff"]; v.Node != nil {
		cutoff, err := percentage(texts["probability_cutoff"])
		if err != nil {
			return w, v.errorf("probability_cutoff: %w", err)
		}
		w.spec.Settings = []float64{cutoff}
	}
	if v := e["sliding_window_size"]; v.Node != nil {
		values, err := valuesOf(Window, texts["sliding_window_size"])
		if err != nil || len(values) != 1 {
			return w, v.errorf("sliding_window_size: %.40q is not a whole number from 1 to %g", texts["sliding_window_size"], ranges[Window].most)
		}
		w.spec.Options[Window] = values[0]
	}
	if slices.Contains([]string{"true", "yes", "on", "enable"}, strings.ToLower(texts["internal"])) {
		w.aside = "it is internal, so it is no wake word"
	}
	return w, nil
}

// percentage divides as ESPHome does, so that both round to the same 8 bits.
func percentage(text string) (float64, error) {
	digits, isPercent := strings.CutSuffix(text, "%")
	v, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if isPercent {
		v /= 100
	}
	if inRange := v >= 0 && v <= 1; err != nil || !inRange {
		return 0, fmt.Errorf("%.40q is not from 0 to 1, or from 0%% to 100%%", text)
	}
	return v, nil
}

// source gives a model's name, path or address, whichever form it is written in.
func (r *esphomeReader) source(v value) (string, error) {
	v, err := r.resolve(v)
	if err != nil || v.isNull() {
		return "", err
	}
	if v.Kind != yaml.MappingNode {
		return r.text(v)
	}
	keys, err := r.fields(v)
	local, pathErr := r.text(keys["path"])
	address, urlErr := r.text(keys["url"])
	file, fileErr := r.text(keys["file"])
	switch err := errors.Join(err, pathErr, urlErr, fileErr); {
	case err != nil:
		return "", err
	case file != "":
		return strings.TrimSuffix(address, ".git") + "/" + file, nil
	case local+address == "":
		return "", v.errorf("a model needs a path or a url")
	}
	return cmp.Or(address, local), nil
}

// official matches the address of a manifest in ESPHome's own repository. Its groups are "v2/" and the name.
var official = regexp.MustCompile(`^(?:github://|https?://(?:github\.com|raw\.githubusercontent\.com)/)` + modelsRepository + `/(?:.+/)?models/(v2/)?(\w+)\.json$`)

// installedNetworks are the models of that repository that the engine comes with.
var installedNetworks = []string{"v2/alexa", "v2/hey_jarvis", "v2/hey_mycroft", "v2/okay_nabu", "v2/vad", "alexa"}

// find takes a name or an address for an installed model if it is one, and otherwise for a manifest of that name beside the YAML.
func (r *esphomeReader) find(source string) word {
	remote := strings.Contains(source, "://")
	address := source
	if remote {
		source = withoutPassword(source)
		address = source
		if strings.HasPrefix(source, "github://") {
			address, _, _ = strings.Cut(source, "@")
		}
	} else if !strings.HasSuffix(source, ".json") {
		remote = true
		address = "github://" + modelsRepository + "/models/v2/" + source + ".json"
	}
	if m := official.FindStringSubmatch(address); m != nil && slices.Contains(installedNetworks, m[1]+m[2]) {
		w := installed(micro, m[2])
		w.name = m[2]
		if m[1] == "" {
			w.spec.Options["version"] = "1"
		}
		return w
	}
	file := within(r.dir, disk.ExpandHome(source))
	if remote || !isFile(file) {
		file = filepath.Join(r.dir, path.Base(address))
	}
	w := word{name: plain.Text(stem(file)), spec: engines.Spec{Name: micro, Options: map[string]string{"model": file}}}
	var read manifest
	switch {
	case hasExtension(source, ".tflite"):
		w.err = fmt.Errorf("ESPHome takes a model's manifest, which ends in .json, and not %q", source)
		w.name = plain.Text(stem(source))
	case !isFile(file) && remote:
		w.err = fmt.Errorf("%q is no installed model, and nothing is downloaded: put %q and its .tflite beside the YAML", source, filepath.Base(file))
	case !isFile(file):
		w.err = fmt.Errorf("there is no manifest %q", within(r.dir, source))
	default:
		read, _ = readManifest(file) // the engine reports its faults
		if file != within(r.dir, disk.ExpandHome(source)) {
			w.notes = []string{fmt.Sprintf("%q stands for %q", file, source)}
		}
	}
	w.keywords = keywordsOf(read.WakeWord, unversioned(w.name))
	return w
}
