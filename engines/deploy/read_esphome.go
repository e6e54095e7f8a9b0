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

// readESPHome reads the micro_wake_word section of a device's YAML, with its local packages and includes.
// A model that cannot be found is an error only when that one is to be measured.
func readESPHome(file string) (*Device, error) {
	r := &esphomeReader{document: document{dir: filepath.Dir(file), substitutions: map[string]value{}}}
	root, err := r.load(file, value{})
	if err != nil {
		return nil, err
	}
	sections, err := r.sections(root)
	if err != nil {
		return nil, err
	}
	for _, section := range sections {
		if err := r.merge(section); err != nil {
			return nil, err
		}
	}
	if len(r.models) == 0 {
		return nil, fmt.Errorf("%s has no models under micro_wake_word", file)
	}
	return r.device(file)
}

// An esphomeReader merges the sections of a file and its packages, as ESPHome does.
type esphomeReader struct {
	document
	models []entry
	// voice is nil without "vad:".
	voice entry
	gain  value
}

// An entry is the keys of a model, or of the voice detector.
type entry map[string]value

// sections gives each micro_wake_word, those of packages first, and collects the substitutions.
func (r *esphomeReader) sections(root value) (sections []value, err error) {
	top, err := r.fields(root)
	if err != nil {
		return nil, err
	}
	own, err := r.fields(top["substitutions"])
	if err != nil {
		return nil, err
	}
	// A file's substitutions may name its packages, and they override those of the packages.
	outer := maps.Clone(r.substitutions)
	for name, v := range own {
		if name = strings.TrimPrefix(name, "$"); outer[name].Node == nil {
			outer[name] = v
		}
	}
	packages, err := r.packages(top["packages"])
	if err != nil {
		return nil, err
	}
	defined := map[string]value{}
	for _, p := range packages {
		r.substitutions = maps.Clone(outer)
		if p, err = r.local(p); err != nil {
			return nil, err
		}
		more, err := r.sections(p)
		if err != nil {
			return nil, err
		}
		sections = append(sections, more...)
		maps.Copy(defined, r.substitutions)
	}
	r.substitutions = overlay(defined, outer)
	return append(sections, top["micro_wake_word"]), nil
}

// packages takes a list, or a mapping by name.
func (r *esphomeReader) packages(v value) ([]value, error) {
	items, isList, err := r.list(v)
	if err != nil || isList || len(items) == 0 || items[0].Kind != yaml.MappingNode {
		return items, err
	}
	named, err := r.ordered(items[0])
	if v.hasTag("!include") && slices.ContainsFunc(named, func(f field) bool { return f.key == "micro_wake_word" }) {
		return items, err
	}
	items = nil
	for _, f := range named {
		items = append(items, f.value)
	}
	return items, err
}

// local refuses a remote package, since that may add a model or a voice detector, or define a substitution.
func (r *esphomeReader) local(p value) (value, error) {
	p, err := r.resolve(p)
	if err != nil || p.isNull() {
		return p, err
	}
	address := p
	if p.Kind == yaml.MappingNode {
		keys, err := r.fields(p)
		if address = keys["url"]; err != nil || address.Node == nil {
			return p, err
		}
	}
	return p, p.errorf("the package %q is remote, and nothing is downloaded: %s", withoutPassword(address.Value), resolveAdvice)
}

var userInfo = regexp.MustCompile(`//[^/@]*@`)

func withoutPassword(address string) string {
	address, _, _ = strings.Cut(address, "?")
	return userInfo.ReplaceAllString(address, "//")
}

func (r *esphomeReader) merge(section value) error {
	if section.hasTag("!remove") {
		r.models = nil
		r.voice = nil
		return nil
	}
	keys, err := r.fields(section)
	if err != nil {
		return err
	}
	for _, old := range []string{"model", "probability_cutoff", "sliding_window_size", "sliding_window_average_size"} {
		if v := keys[old]; v.Node != nil {
			return v.errorf("ESPHome takes %s only in an item of models", old)
		}
	}
	if microphone, err := r.fields(keys["microphone"]); err == nil && microphone["gain_factor"].Node != nil {
		r.gain = microphone["gain_factor"] // otherwise it is an id
	}
	if vad := keys["vad"]; vad.hasTag("!remove") {
		r.voice = nil
	} else if vad.Node != nil {
		more, err := r.fields(vad)
		if err != nil {
			return err
		}
		r.voice = r.voice.with(more)
	}
	return r.mergeModels(keys["models"])
}

func (e entry) with(more entry) entry {
	all := overlay(e, nil)
	for key, v := range more {
		if v.hasTag("!remove") {
			delete(all, key)
		} else if !v.isNull() || all[key].Node == nil {
			all[key] = v
		}
	}
	return all
}

func (r *esphomeReader) mergeModels(models value) error {
	if models.hasTag("!remove") {
		r.models = nil
		return nil
	}
	items, isList, err := r.list(models)
	if err != nil {
		return err
	}
	if !isList && len(items) > 0 {
		r.models = nil
	}
	for _, item := range items {
		if item, err = r.resolve(item); err != nil {
			return err
		}
		e := entry{"model": item}
		if item.Node != nil && item.Kind == yaml.MappingNode {
			if e, err = r.fields(item); err != nil {
				return err
			}
		}
		switch {
		case e["id"].hasTag("!extend") || e["id"].hasTag("!remove"):
			err = r.change(e)
		case e["model"].isNull():
			err = models.errorf("an item of models has no model")
		default:
			r.models = append(r.models, e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// change extends or removes the model that has an entry's id.
func (r *esphomeReader) change(e entry) error {
	id, err := r.text(e["id"])
	if err != nil {
		return err
	}
	i := slices.IndexFunc(r.models, func(m entry) bool {
		other, _ := r.text(m["id"])
		return other == id
	})
	switch {
	case i < 0:
		return e["id"].errorf("no model has the id %q", id)
	case e["id"].hasTag("!remove"):
		r.models = slices.Delete(r.models, i, i+1)
	default:
		r.models[i] = r.models[i].with(e)
	}
	return nil
}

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
