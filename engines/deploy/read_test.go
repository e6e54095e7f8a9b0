package deploy_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/deploy"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

// deviceFolder has the files that the configurations refer to.
func deviceFolder(t testing.TB) string {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"models/kit.json":    `{"wake_word": "Hey Kit", "model": "kit.tflite"}`,
		"stop.json":          `{"wake_word": "Stop"}`,
		"quiet.json":         `{"wake_word": "vad"}`,
		"kit_v2.onnx":        "",
		"mine.pmdl":          "",
		"secrets.yaml":       "cutoff: 0.25",
		"parts/section.yaml": "models: [alexa]",
		"parts/loop.yaml":    "packages: [!include loop.yaml]",
		"parts/base.yaml": `
defaults: {word: okay_nabu}
substitutions: {cutoff: 50%, window: 7}
micro_wake_word:
  vad: {sliding_window_size: 4}
  models:
    - {id: first, model: "${word}", probability_cutoff: $cutoff, sliding_window_size: "${window}"}
    - {id: second, model: hey_jarvis}`,
	} {
		must.OK(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		must.OK(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	return dir
}

func readDevice(t testing.TB, dir, text string, isYAML, listening bool) (*deploy.Device, error) {
	path := filepath.Join(dir, "device")
	must.OK(t, os.WriteFile(path, []byte(text), 0o644))
	if isYAML {
		return deploy.ReadDevice(path, "", listening)
	}
	return deploy.ReadDevice("", path, listening)
}

// A reading is a file, and the parts that its choice or its error must have. One that is a choice has as many warnings as it has further parts.
type reading struct {
	text  string
	asked deploy.Choice
	want  []string
}

func (r reading) check(t *testing.T, dir string, isYAML, listening bool) {
	t.Helper()
	var c deploy.Choice
	d, err := readDevice(t, dir, r.text, isYAML, listening)
	if err == nil {
		c, err = d.Choose(r.asked, "")
	}
	got := append([]string{fmt.Sprintf("%s|%s|%v", c.Target, c.Keyword, c.Specs)}, c.Warnings...)
	if err != nil {
		got = []string{err.Error()}
	}
	for i := range max(len(got), len(r.want)) {
		if len(got) != len(r.want) || !strings.Contains(strings.ReplaceAll(got[i], dir+"/", ""), r.want[i]) {
			t.Errorf("%s\ngives %q\n want %q", r.text, got, r.want)
			return
		}
	}
}

func wants(parts ...string) []string { return parts }

func keyword(word string) deploy.Choice { return deploy.Choice{Keyword: word} }

const section = "micro_wake_word:\n  "

var esphomeReadings = []reading{
	{text: section + "models: alexa", want: wants("esphome|alexa|[microwakeword]")},
	{text: "wifi: {ssid: !secret none}\napi: !include none.yaml\n" + section + "on_wake_word_detected: !lambda return x;\n  vad:\n  models: [{model: alexa, probability_cutoff: 97%}]",
		want: wants("esphome|alexa|[microwakeword:vad=on,setting=0.97]")},
	{text: section + "models: [{model: models/kit.json, probability_cutoff: !secret cutoff, sliding_window_size: 9}]\n  vad: {model: quiet.json, probability_cutoff: 0}",
		want: wants("esphome|hey kit|[microwakeword:model=models/kit.json,vad=0.001,vad_model=quiet.json,window=9,setting=0.25]")},
	{text: section + "models: [{model: {type: local, path: models/kit.json}}]", asked: keyword("kit"), want: wants("|kit|[microwakeword:model=models/kit.json]")},
	{text: section + "models: [models/kit.json]", asked: keyword("cat"), want: wants("|cat|[microwakeword:model=", `taken to be the model of "cat"`)},
	{text: section + "models: ['github://esphome/micro-wake-word-models/models/alexa.json@main']", want: wants("|alexa|[microwakeword:version=1]")},
	{text: section + "models: ['https://github.com/esphome/micro-wake-word-models/raw/main/models/v2/okay_nabu.json', vad]", want: wants("|okay nabu|[microwakeword:vad=on]")},
	{text: section + "microphone: {gain_factor: 4}\n  models: [{model: 'https://example.org/stop.json', internal: true}, hey_jarvis, alexa]",
		want: wants("|hey jarvis|[microwakeword]", "gain_factor of 4", "stop is not measured: it is internal", `alexa is not measured: it needs the keyword "alexa"`)},
	{text: section + "models: [{model: 'https://example.org/stop.json', internal: true}, alexa]", asked: keyword("Stop"),
		want: wants("[microwakeword:model=stop.json]", "stop is measured, but it is internal", `"stop.json" stands for`, "alexa is not")},
	{text: section + "models: [alexa, {model: alexa, probability_cutoff: 0.5}]", want: wants("[microwakeword:label=1 alexa microwakeword:label=2 alexa,setting=0.5]")},
	{text: "micro_wake_word: !include parts/section.yaml", want: wants("|alexa|")},
	{text: ".usual: &usual {probability_cutoff: 0.5, sliding_window_size: 3}\n" + section + "models: [{<<: *usual, model: alexa, sliding_window_size: 4}]", want: wants("[microwakeword:window=4,setting=0.5]")},
	{text: "substitutions: {a: hey, b: '${a}_mycroft'}\n" + section + "models: [$b]", want: wants("|hey mycroft|")},
	{text: "packages: {base: !include parts/base.yaml}", want: wants("|okay nabu|[microwakeword:vad=on,vad_window=4,window=7,setting=0.5]", "hey_jarvis is not")},
	{text: "substitutions: {cutoff: 0.6}\npackages: [!include {file: parts/base.yaml, vars: {word: alexa}}]\n" + section +
		"vad: !remove\n  models: [{id: !extend first, sliding_window_size: 2}, {id: !remove second}]", want: wants("|alexa|[microwakeword:window=2,setting=0.6]")},

	{text: "packages: {pe: 'github://esphome/voice/voice.yaml@dev'}", want: wants(`line 1: the package "github://esphome/voice/voice.yaml@dev" is remote`)},
	{text: "packages: [{url: 'https://me:pw@example.org/r', files: [a.yaml]}]", want: wants(`"https://example.org/r" is remote`)},
	{text: "packages: [!include none.yaml]", want: wants("line 1: open none.yaml")},
	{text: "packages: [!include parts/loop.yaml]", want: wants("refers to itself")},
	{text: "substitutions: {a: x$a}\n" + section + "models: [$a]", want: wants("refers to itself")},
	{text: section + "models: ['https://example.org/okay_nabu.json']", want: wants(`is no installed model, and nothing is downloaded: put "okay_nabu.json"`)},
	{text: section + "models: [alexa]\n  vad: {model: none.json}", want: wants(`its voice detector: there is no manifest "none.json"`)},
	{text: section + "models: [kit.tflite]", want: wants("ends in .json")},
	{text: section + "models: ['${word}']", want: wants(`line 2: "${word}" is not a substitution`)},
	{text: section + "models: [{model: alexa, probability_cutoff: 97}]", want: wants(`"97" is not from 0 to 1`)},
	{text: section + "models: [{model: alexa, probability_cutof: 0.9}]", want: wants(`no key "probability_cutof"`)},
	{text: section + "models: [{model: alexa, sliding_window_size: 5/6}]", want: wants("not a whole number from 1 to 100")},
	{text: section + "models: [alexa]\n  probability_cutoff: 0.5", want: wants("only in an item of models")},
	{text: section + "models: [alexa]", asked: keyword("hey jarvis"), want: wants(`it needs the keyword "alexa"`)},
	{text: section + "models: [alexa]", asked: deploy.Choice{Target: "wyoming"}, want: wants("leave out --deploy")},
	{text: section + "models: [alexa]", asked: deploy.Choice{Specs: []engines.Spec{{Name: "snowboy"}}}, want: wants("names the engine")},
	{text: "esphome: {name: a}", want: wants("has no models under micro_wake_word")},
}

func TestESPHomeYAML(t *testing.T) {
	dir := deviceFolder(t)
	for _, r := range esphomeReadings {
		r.check(t, dir, true, false)
	}
}

func conf(name, plugin, keys string) string {
	return fmt.Sprintf("{\"listener\": {\"wake_word\": %q},\n// comment\n\"hotwords\": {%[1]q: {\"module\": \"ovos-ww-plugin-%s\", %s}}}", name, plugin, keys)
}

var mycroftReadings = []reading{
	{text: `{"listener": {"silence_end": 1}}`, want: wants("||[]")},
	{text: conf("alexa", "openwakeword", `"threshold": 0.999`), want: wants("ovos|alexa|[openwakeword:setting=0.999]")},
	{text: conf("Hey Jarvis", "openwakeword", `"sensitivity": 0.9`), want: wants("ovos|hey jarvis|[openwakeword:setting=0.5]", `ignores "sensitivity"`)},
	{text: conf("computer", "openwakeword", `"models": ["hey_rhasspy"]`), want: wants("ovos|hey rhasspy|[openwakeword:setting=0.5]")},
	{text: conf("alexa", "openwakeword", `"models": ["/absent/alexa_v0.1.tflite"]`), want: wants("|alexa|[openwakeword:setting=0.5]", "the installed model stands for")},
	{text: conf("mine", "openwakeword", `"models": ["/absent/kit_v2.onnx"]`), asked: keyword("kit"), want: wants("|kit|[openwakeword:model=kit_v2.onnx,setting=0.5]", "stands for")},
	{text: conf("alexa", "snowboy", `"apply_frontend": true, "models": [{"model_path": "alexa.umdl", "sensitivity": [0.6, 0.6]}, {"model_path": "mine.pmdl"}]`),
		want: wants("|alexa|[snowboy:label=1 alexa (model 1),frontend=true,setting=0.6 snowboy:label=2 alexa (model 2),frontend=true,model=mine.pmdl,setting=0.5]", "rule", "alone", "rule", "alone")},
	{text: conf("wake_up", "pocketsphinx", `"phonemes": "W EY K . AH P", "threshold": 1e-20`), want: wants("|wake up|[pocketsphinx:phones=W EY K AH P,setting=1e-20]", "piwwbench's trigger rule")},
	{text: `{"hotwords": {"alexa": {"module": "ovos-ww-plugin-openwakeword"}, "stop": {"active": true, "stopword": true}}}`, asked: keyword("alexa"),
		want: wants("ovos|alexa|[openwakeword:setting=0.5]", "alexa is measured, but the device loads a wake word only if", "stop is not measured")},
	{text: `{"hotwords": {"alexa": {"module": "ovos-ww-plugin-openwakeword", "listen": true}}}`, want: wants("ovos|alexa|", "alexa is measured, but")},

	{text: conf("alexa", "openwakeword", ``), asked: deploy.Choice{Specs: []engines.Spec{{Name: "snowboy"}}}, want: wants("||[snowboy]", "alexa is not measured: the engine that you gave")},
	{text: conf("hey_mycroft", "precise-lite", ``), want: wants("||[]", `no engine for the module "ovos-ww-plugin-precise-lite"`, "says nothing of the device's wake word")},
	{text: conf("alexa", "openwakeword", `"active": false`), asked: keyword("alexa"), want: wants("|alexa|[]", `"active": false`, "says nothing")},
	{text: conf("alexa", "openwakeword", `"custom_verifier_models": {"alexa": "a.pkl"}`), want: wants("||[]", "custom_verifier_models", "says nothing")},
	{text: `{"listener": {"wake_word": "hey_mycroft"}}`, want: wants("||[]", "no entry for it", "says nothing")},
	{text: conf("alexa", "openwakeword", `"threshold": "high"`), want: wants(`alexa: threshold must be a number, not "high"`)},
	{text: conf("kit", "openwakeword", `"models": ["https://example.org/kit.onnx"]`), want: wants("nothing is downloaded")},
	{text: `{"hotwords": []}`, want: wants("hotwords must be a JSON object")},
}

func TestMycroftConf(t *testing.T) {
	dir := deviceFolder(t)
	for _, r := range mycroftReadings {
		r.check(t, dir, false, true)
	}
	// Without a listener, a file of which nothing is measured would have no effect.
	reading{text: `{}`, want: wants("sets up no wake word")}.check(t, dir, false, false)
	reading{text: conf("alexa", "vosk", ``), want: wants("no engine for the module")}.check(t, dir, false, false)
}

func fuzzReader(f *testing.F, seeds []reading, isYAML bool) {
	for _, r := range seeds {
		f.Add(r.text)
	}
	dir := deviceFolder(f)
	f.Fuzz(func(t *testing.T, text string) {
		// An include may name any file, such as a device that never ends.
		if strings.Contains(text, "include") && strings.ContainsAny(strings.ReplaceAll(text, "parts/", ""), `/\`) {
			t.Skip()
		}
		d, err := readDevice(t, dir, text, isYAML, false)
		if err != nil {
			return
		}
		if c, err := d.Choose(deploy.Choice{}, ""); err == nil && (len(c.Specs) == 0 || c.Keyword == "") {
			t.Errorf("no error, and nothing to measure: %+v", c)
		}
	})
}

func FuzzESPHomeYAML(f *testing.F) { fuzzReader(f, esphomeReadings, true) }
func FuzzMycroftConf(f *testing.F) { fuzzReader(f, mycroftReadings, false) }
