package deploy

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/jsonc"
	"github.com/piwwbench/piwwbench/internal/plain"
)

// The OpenVoiceOS plug-ins that have an engine here.
const (
	openPlugin    = "ovos-ww-plugin-openwakeword"
	snowboyPlugin = "ovos-ww-plugin-snowboy"
	sphinxPlugin  = "ovos-ww-plugin-pocketsphinx"
)

// installedHeads are the keywords of openWakeWord's own models that the engine comes with.
var installedHeads = []string{"alexa", "hey jarvis", "hey mycroft", "hey rhasspy"}

// readMycroftConf reads the hotwords of an OpenVoiceOS device, as ovos-dinkum-listener 0.5 does.
// A fault in one hotword is an error only when that one is to be measured.
func readMycroftConf(path string) (*Device, error) {
	top, err := jsonc.ReadFile(path)
	if err != nil {
		return nil, err
	}
	hotwords, isObject := top["hotwords"].(map[string]any)
	if !isObject && top["hotwords"] != nil {
		return nil, fmt.Errorf("%s: hotwords must be a JSON object", path)
	}
	listener, _ := top["listener"].(map[string]any)
	named, _ := listener["wake_word"].(string)
	main := underscored(cmp.Or(named, "hey_mycroft"))

	var first, others []word
	for _, name := range slices.Sorted(maps.Keys(hotwords)) {
		h := &hotword{name: name, dir: filepath.Dir(path), isMain: underscored(name) == main}
		if h.isMain {
			first = append(first, h.words(hotwords[name])...)
		} else {
			others = append(others, h.words(hotwords[name])...)
		}
	}
	if first == nil && named != "" {
		err := fmt.Errorf("%w, since this file has no entry for it under hotwords", errUnsupported)
		first = []word{{name: plain.Text(named), keywords: keywordsOf(named), err: err}}
	}
	return &Device{file: path, words: append(first, others...)}, nil
}

func underscored(name string) string { return strings.ReplaceAll(name, " ", "_") }

// A hotword is an entry that is being read. err is its first fault.
type hotword struct {
	name, dir string
	isMain    bool
	keys      map[string]any
	err       error
}

// get reads a key into a variable, which keeps its default when the key is absent or null.
func (h *hotword) get(keys map[string]any, key string, into any, want string) {
	text, _ := json.Marshal(keys[key]) // it was JSON
	if json.Unmarshal(text, into) != nil {
		h.err = cmp.Or(h.err, fmt.Errorf("%s must be %s, not %.60s", key, want, text))
	}
}

// words gives one for each of the entry's models, and at least one.
func (h *hotword) words(entry any) (words []word) {
	var isObject bool
	if h.keys, isObject = entry.(map[string]any); !isObject {
		h.err = errors.New("a hotword must be a JSON object")
	}
	var module string
	var listen bool
	var active *bool
	h.get(h.keys, "module", &module, "text")
	h.get(h.keys, "listen", &listen, "true or false")
	h.get(h.keys, "active", &active, "true or false")
	// OpenVoiceOS's packages spell their entry points with either separator.
	switch plugin := strings.ReplaceAll(module, "_", "-"); {
	case active != nil && !*active:
		words = h.unsupported(`as the device does not: it has "active": false`)
	case plugin == openPlugin:
		words = h.openWakeWord()
	case plugin == snowboyPlugin:
		words = h.snowboy()
	case plugin == sphinxPlugin:
		words = h.pocketSphinx()
	case module == "":
		words = h.unsupported("since this file does not give its module")
	default:
		words = h.unsupported(fmt.Sprintf("having no engine for the module %q", module))
	}
	for i := range words {
		w := &words[i]
		w.name = plain.Text(h.name)
		w.err = cmp.Or(h.err, w.err)
		if len(words) > 1 {
			w.name += fmt.Sprintf(" (model %d)", i+1)
			w.notes = append(w.notes, "it is measured alone, but any of the hotword's models wakes the device")
		}
		switch {
		case h.isMain:
		case active == nil:
			w.aside = `the device loads a wake word only if listener.wake_word names it, or it has "active": true`
		case !listen:
			w.aside = `it does not have "listen": true, so it is no wake word`
		}
	}
	return words
}

func (h *hotword) unsupported(reason string) []word {
	return []word{{keywords: keywordsOf(h.name), err: fmt.Errorf("%w, %s", errUnsupported, reason)}}
}

// own is the word of a user's model. The file was written for the device, so a copy beside it will do.
func (h *hotword) own(engine, path string) word {
	w := word{keywords: keywordsOf(h.name, unversioned(stem(path))), spec: engines.Spec{Name: engine, Options: map[string]string{}}}
	file := within(h.dir, disk.ExpandHome(path))
	if beside := filepath.Join(h.dir, filepath.Base(path)); !isFile(file) && isFile(beside) {
		file = beside
		w.notes = append(w.notes, fmt.Sprintf("%q stands for %q", beside, path))
	}
	if !isFile(file) {
		w.err = fmt.Errorf("there is no model %q, and nothing is downloaded: put a copy beside this file, or give an engine", path)
	}
	w.spec.Options["model"] = file
	return w
}

// installed is the word of a model that comes with an engine.
func installed(engine, keyword string) word {
	return word{keywords: keywordsOf(keyword), spec: engines.Spec{Name: engine, Options: map[string]string{}}}
}

func (h *hotword) openWakeWord() (words []word) {
	threshold := 0.5
	var models []string
	var verifiers map[string]any
	h.get(h.keys, "threshold", &threshold, "a number")
	if threshold <= 0 || threshold > 1 {
		h.err = cmp.Or(h.err, fmt.Errorf("threshold must be above 0 and at most 1, not %g", threshold))
	}
	h.get(h.keys, "models", &models, "a list of paths")
	h.get(h.keys, "custom_verifier_models", &verifiers, "a JSON object")
	if len(verifiers) > 0 {
		return h.unsupported("having no custom_verifier_models")
	}
	if len(models) == 0 {
		keyword := pretrained(strings.ToLower(h.name))
		if keyword == "" {
			return h.unsupported(`since it has no "models", and the plug-in then listens for all of openWakeWord's own words`)
		}
		words = []word{installed(open, keyword)}
	}
	for _, path := range models {
		w := h.own(open, path)
		if keyword := pretrained(path); w.err != nil && keyword != "" {
			w = installed(open, keyword)
		} else if name, ok := strings.CutSuffix(stem(path), "_v0.1"); w.err != nil && ok && slices.Contains(installedHeads, engines.NormalKeyword(name)) {
			w = installed(open, name)
			w.notes = []string{fmt.Sprintf("the installed model stands for %q", path)}
		}
		words = append(words, w)
	}
	for i := range words {
		words[i].target = OVOS
		words[i].spec.Settings = []float64{threshold}
		for _, key := range []string{"model", "sensitivity"} {
			if h.keys[key] != nil {
				words[i].notes = append(words[i].notes, fmt.Sprintf("the plug-in ignores %q, and so does piwwbench", key))
			}
		}
	}
	return words
}

// pretrained gives the keyword of the one model whose file has a name in its own, which is how openWakeWord finds it.
func pretrained(name string) string {
	found := slices.DeleteFunc(slices.Clone(installedHeads), func(keyword string) bool {
		return !strings.Contains(underscored(keyword)+"_v0.1", underscored(name))
	})
	if len(found) != 1 {
		return ""
	}
	return found[0]
}

// ownRule is a note for the plug-ins that have no rule among the hosts.
const ownRule = "its model and setting are measured under piwwbench's trigger rule, not the plug-in's"

func (h *hotword) snowboy() (words []word) {
	var frontend bool
	var models []map[string]any
	h.get(h.keys, "apply_frontend", &frontend, "true or false")
	h.get(h.keys, "models", &models, "a list of JSON objects")
	if len(models) == 0 {
		models = []map[string]any{nil}
	}
	for _, model := range models {
		path := h.name
		h.get(model, "model_path", &path, "text")
		w := h.own("snowboy", path)
		if name := strings.TrimSuffix(path, ".umdl"); w.err != nil && !strings.ContainsAny(name, "./") {
			w = installed("snowboy", name)
		}
		// A model of several parts has a list.
		sensitivities := []float64{0.5}
		if list, _ := model["sensitivity"].([]any); len(list) > 0 {
			h.get(model, "sensitivity", &sensitivities, "a list of numbers")
		} else {
			h.get(model, "sensitivity", &sensitivities[0], "a number")
		}
		if w.spec.Settings = slices.Compact(sensitivities); len(w.spec.Settings) > 1 {
			w.err = fmt.Errorf("%w, having one sensitivity for all parts of a model", errUnsupported)
		}
		w.spec.Options["frontend"] = strconv.FormatBool(frontend)
		w.notes = append(w.notes, ownRule)
		words = append(words, w)
	}
	return words
}

func (h *hotword) pocketSphinx() []word {
	threshold := json.Number("1e-30") // the plug-in takes it as text too
	var phonemes, model, lang string
	h.get(h.keys, "threshold", &threshold, "a number")
	h.get(h.keys, "phonemes", &phonemes, "text")
	h.get(h.keys, "hmm", &model, "text")
	h.get(h.keys, "lang", &lang, "text")
	if model != "" || !strings.HasPrefix(cmp.Or(lang, "en"), "en") {
		return h.unsupported("having only the English acoustic model for hotwords")
	}
	w := installed("pocketsphinx", h.name)
	setting, err := threshold.Float64()
	if err != nil {
		w.err = fmt.Errorf("threshold: %w", err)
	}
	w.spec.Settings = []float64{setting}
	// A full stop separates the words.
	if phones := strings.Fields(strings.ReplaceAll(phonemes, ".", " ")); len(phones) > 0 {
		w.spec.Options["phones"] = strings.Join(phones, " ")
	}
	w.notes = []string{ownRule}
	return []word{w}
}
