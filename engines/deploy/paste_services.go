package deploy

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/engines"
)

// The lines of the programs that take flags: Wyoming's services and linux-voice-assistant.

func (p *paste) refractory() string { return flag("--refractory-seconds", number(p.Rule.Seconds)) }

func (p *paste) thresholds() string {
	return fmt.Sprintf("--threshold %s --trigger-level %d", p.setting, p.Rule.Level)
}

func (p *paste) wyoming() {
	p.checkHead()
	name := p.builtIn()
	flags := p.thresholds() + " " + p.refractory()
	if p.Model != nil {
		file := p.tflite()
		// The service drops the version only from a name of one word.
		if name = stem(file); !strings.Contains(unversioned(name), "_") {
			name = unversioned(name)
		}
		flags += " " + flag("--custom-model-dir", filepath.Dir(file))
	}
	p.comment("Flags for wyoming-openwakeword. Clients ask for the wake word %s.", quote(name))
	p.line("%s", flags)
}

func (p *paste) wyoming1() {
	p.checkHead()
	name := p.builtIn()
	flags := p.thresholds()
	if p.Model != nil {
		file := p.tflite()
		name = stem(file)
		own := engines.NormalKeyword(strings.TrimSuffix(name, "_v0.1"))
		if own == "ok nabu" || slices.Contains(installedHeads, own) {
			p.comment("The service has its own %s, which it would load in place of yours: rename your file, and the name below.", quote(name))
		}
		flags += " " + flag("--custom-model-dir", filepath.Dir(file))
	}
	p.comment("Flags for wyoming-openwakeword:")
	p.line("%s %s", flags, flag("--preload-model", name))
}

// checkGeneration warns of a model that needs features every 20 ms, and of one that pymicro-wakeword has replaced.
func (p *paste) checkGeneration() {
	if p.Model == nil && p.Keyword == "okay nabu" {
		p.comment("%s comes with another okay_nabu than the one that was measured: measure its okay_nabu.json with model=.", p.Rule.Upstream)
	}
	if p.Options["version"] == "1" || p.Model != nil && p.Model.Version == 1 {
		p.comment("%s cannot run a version 1 model as it was measured: measure and use one of version 2.", p.Rule.Upstream)
	}
}

func (p *paste) wyomingMicro() {
	p.checkGeneration()
	manifest := filepath.Join("models", p.builtIn()+".json")
	if p.Model != nil {
		manifest = p.manifestOf(p.Model)
	} else {
		p.comment("Copy %[1]s.json and %[1]s.tflite from the package pymicro_wakeword into a folder \"models\".", p.builtIn())
	}
	p.comment(`In %s, under "micro", set:`, quote(manifest))
	p.comment(`  "probability_cutoff": %s, "sliding_window_size": %d`, p.setting, p.Rule.Window)
	p.comment("Flags for wyoming-microwakeword. Clients ask for the wake word %s.", quote(stem(manifest)))
	p.line("%s %s", p.refractory(), flag("--custom-model-dir", filepath.Dir(manifest)))
}

func (p *paste) assistantOpen() {
	p.checkHead()
	if p.Model == nil {
		p.assistant(p.builtIn()+"_v0.1", "")
		return
	}
	file := p.tflite()
	manifest := cmp.Or(p.Model.Manifest, withExtension(file, ".json"))
	p.checkManifest(p.Model, file)
	if p.Model.Manifest == "" {
		p.comment("It finds a model by its manifest. Unless you have one, save this as %s:", quote(manifest))
		p.comment(`  {"type": "openWakeWord", "wake_word": %s, "model": %s}`, quote(p.Keyword), quote(filepath.Base(file)))
	}
	p.assistant(stem(manifest), filepath.Dir(manifest))
}

func (p *paste) assistantMicro() {
	p.checkGeneration()
	manifest := filepath.Join("wakewords", p.builtIn()+".json")
	var dir string
	if p.Model != nil {
		manifest = p.manifestOf(p.Model)
		dir = filepath.Dir(manifest)
	}
	p.comment(`In %s, under "micro", have "sliding_window_size": %d.`, quote(manifest), p.Rule.Window)
	p.assistant(stem(manifest), dir)
}

// assistant takes an empty dir for a model that comes with the program.
func (p *paste) assistant(id, dir string) {
	p.comment("In preferences.json, while linux-voice-assistant is stopped:")
	p.line(`{"active_wake_words": [%s], "wake_word_1_sensitivity": %s}`, quote(id), p.setting)
	p.comment("Its flags:")
	flags := flag("--wake-model", id) + " " + p.refractory()
	if dir != "" {
		flags += " " + flag("--wake-word-dir", dir)
	}
	p.line("%s", flags)
}
