package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

// Each command must hear the sample at a device's usual setting, and not with a model or a setting that cannot.
func TestCommandsMeasureADevicesFile(t *testing.T) {
	testenv.Engines(t, "openwakeword", "microwakeword")
	dir := t.TempDir()
	clips, err := filepath.Glob(filepath.Join(testenv.Root(), "internal/sample/data/positives/*.flac"))
	must.OK(t, err)
	const conf = `{"listener": {"wake_word": "alexa"}, "hotwords": {"alexa": {"module": "ovos-ww-plugin-%s", "models": ["%s"], "threshold": %s}}}`
	const scenario = "audio: [{silence: 2.5s}, {sample: wake}, {silence: 4s}]\nexpect: {present: [recognizer_loop:wakeword]}\nmycroft_conf: "
	// The model of another word scores this one far under any threshold.
	other := filepath.Join(dir, "other.onnx")
	must.OK(t, os.Symlink(filepath.Join(disk.EngineDir(disk.Home(), "openwakeword"), "hey_rhasspy_v0.1.onnx"), other))
	for name, text := range map[string]string{
		"usual.conf":     fmt.Sprintf(conf, "openwakeword", "alexa", "0.5"),
		"deaf.conf":      fmt.Sprintf(conf, "openwakeword", "other.onnx", "0.99"),
		"precise.conf":   fmt.Sprintf(conf, "precise-lite", "alexa", "0.5"),
		"usual.yaml":     "micro_wake_word: {models: [alexa], vad: }",
		"deaf.yaml":      "micro_wake_word: {models: [{model: alexa, probability_cutoff: 100%}]}",
		"own-usual.yaml": scenario + "usual.conf",
		"own-deaf.yaml":  scenario + "deaf.conf",
		"serve.yml":      "watch: {replay: '@sample', mycroft_conf: precise.conf}",
	} {
		must.OK(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	const bench = "bench --no-profile --json --out OUT "
	const listen = "listen --unpaced --replay CLIP "
	for command, want := range map[string]string{
		bench + "--mycroft-conf usual.conf":                                    `(?s)"deploy": "ovos".*"setting": 0.5,[^}]*"miss_rate": 0[,.]`,
		bench + "--mycroft-conf deaf.conf --listener dinkum":                   `(?s)"setting": 0.99,[^}]*"miss_rate": 1,`,
		bench + "--mycroft-conf deaf.conf --listener dinkum --engine template": `(?s)"warnings": .*alexa is not measured: the engine that you gave`,
		bench + "--esphome-yaml usual.yaml":                                    `(?s)"targets": .*"voice": .*probability_cutoff: 0.9\\n`,
		"check own-usual.yaml":                                                 `1 passed`,
		"check own-deaf.yaml":                                                  `does not hear "alexa" in this audio at the setting 0.99`,
		"check --listener simple --mycroft-conf deaf.conf":                     `at the setting 0.99`,
		"check --listener simple --esphome-yaml deaf.yaml":                     `at the setting 1,`,
		listen + "--mycroft-conf usual.conf":                                   `s  openwakeword  score`,
		listen + "--listener dinkum --mycroft-conf usual.conf":                 `recognizer_loop:wakeword`,
		listen + "--listener dinkum --mycroft-conf precise.conf":               `no engine for the module "ovos-ww-plugin-precise-lite"`,
		"detect --pad 2s --esphome-yaml usual.yaml CLIP":                       `Detected in 1 of 1`,
		"detect --pad 2s --esphome-yaml deaf.yaml CLIP":                        `Detected in 0 of 1`,
		"serve --check --config serve.yml":                                     `no engine for the module`,
	} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			args := strings.Fields(command)
			for i, arg := range args {
				args[i] = strings.NewReplacer("OUT", t.TempDir(), "CLIP", clips[0]).Replace(arg)
			}
			cmd := exec.CommandContext(t.Context(), "piwwbench", args...)
			cmd.Dir = dir
			if out, err := cmd.CombinedOutput(); !regexp.MustCompile(want).Match(out) {
				t.Errorf("%v, and no match of %s in\n%.1500s", err, want, out)
			}
		})
	}
}
