package deploy

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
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
