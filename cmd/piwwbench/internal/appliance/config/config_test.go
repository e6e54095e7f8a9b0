package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/piwwbench/piwwbench/audio/mic"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/options"
	_ "github.com/piwwbench/piwwbench/engines/all"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

const formatOne = "../../../../../testdata/config-format-1/piwwbench.yml"

func TestFormatOneLoads(t *testing.T) {
	got, err := Load(formatOne)
	if err != nil {
		t.Fatal(err)
	}
	dir, _ := filepath.Abs(filepath.Dir(formatOne))
	want := &Config{
		Format: 1, StateDir: dir + "/state", MaxRunsSize: 1.5e9,
		Web: Web{ListenAddress: "127.0.0.1:9000", ConfigFile: dir + "/web.yml"},
		Watch: &Watch{SaveDetections: 20, Watch: options.Watch{
			Keyword: "alexa", Engines: []string{"snowboy:model=" + dir + "/models/alexa.umdl,setting=0.5", "porcupine"},
			Microphone: mic.Options{Device: "respeaker", Backend: "alsa", Channel: 2, Rate: 48000}, EngineTimeout: 10 * time.Second,
		}, Listener: &options.Listener{
			Kind: "dinkum", Engine: "openwakeword:model=" + dir + "/models/alexa.onnx", Verifiers: []string{"porcupine"},
			STT: "pocketsphinx", MycroftConf: dir + "/mycroft.conf", Bus: "ws://127.0.0.1:8182/core",
		}},
		Tap: &Tap{Bus: "ws://127.0.0.1:8183/core", Unit: "ovos-listener.service"},
		Jobs: []Job{
			{Name: "nightly", Bench: &options.Bench{
				Keyword: "alexa", Positives: []string{dir + "/data/alexa"}, Background: []string{dir + "/data/speech", "/srv/podcasts"},
				Noise: []string{dir + "/data/noise"}, SNRs: []float64{10, 0}, Engines: []string{"pocketsphinx"}, MaxSettings: 3,
				Targets: []float64{0.5, 1}, Seed: 7, Tail: 1500 * time.Millisecond, Jobs: 2, EngineTimeout: time.Minute,
				NoProfile: true, Acoustic: true, Speaker: "headphones", Microphone: mic.Options{Device: "usb"},
				Negatives: []string{dir + "/data/alexis"}, MaxUnusable: new(options.Percent(0.1)), Playable: 4, Sweep: "targeted", NoRefine: true,
				Selection: options.Selection{ExcludeWords: []string{"alexis", "alex"}, MinUpVotes: new(3), MaxDownVotes: 1, Hours: 2.5},
			}, Baseline: &Baseline{Run: dir + "/baselines/v1", Compare: options.Compare{Target: 0.5, CostMargin: 0.25, NoCost: true}}},
			{Name: "loops", Bench: &options.Bench{Listeners: []string{"dinkum", "simple"}, MycroftConf: dir + "/mycroft.conf"}},
			{Name: "cost", Profile: &options.Profile{
				Keyword: "jarvis", Engines: []string{"porcupine"}, Audio: []string{dir + "/data/speech"},
				Length: 20 * time.Second, Runs: 3, Paced: true, EngineTimeout: 5 * time.Second,
			}},
			{Name: "regression", Check: &options.Check{
				Scenarios: []string{dir + "/scenarios"}, Listeners: []string{"classic"}, Keyword: "jarvis", Engines: []string{"microwakeword"},
				WakeAudio: dir + "/data/jarvis.wav", MycroftConf: dir + "/mycroft.conf", EngineTimeout: 7 * time.Second,
				Bus: "ws://127.0.0.1:8184/core", Speaker: "loudspeaker", MicFolder: dir + "/heard", Settle: 2 * time.Second,
			}},
		},
		GPIO: GPIO{LED: "GPIO17", Detection: "GPIO27", Button: "GPIO22"},
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreTypes(Schedule{})); diff != "" {
		t.Error(diff)
	}
	noon := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	for i, want := range map[int]time.Duration{0: 15*time.Hour + 30*time.Minute, 2: 6 * time.Hour, 3: 12 * time.Hour} {
		if wait := got.Jobs[i].Schedule.Next(noon).Sub(noon); wait != want {
			t.Errorf("%s is due %v after noon", got.Jobs[i].Name, wait)
		}
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	newer := strings.Replace(string(must.Read(t, formatOne)), "format: 1", "novelty: true\nformat: 2", 1)
	path := filepath.Join(t.TempDir(), "newer.yml")
	must.OK(t, os.WriteFile(path, []byte(newer), 0o600))
	want := path + ": format 2 is from a newer piwwbench; this one reads up to format 1: upgrade it"
	if _, err := Load(path); err == nil || !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), "novelty") {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestDefaults(t *testing.T) {
	t.Setenv("STATE_DIRECTORY", "/var/lib/a:/var/lib/b")
	c, err := Parse([]byte(`watch: {replay: ["@sample", ../clips]}`), "/etc/x")
	if err != nil || c.StateDir != "/var/lib/a" || c.Web.ListenAddress != "127.0.0.1:9874" || c.MaxRunsSize != 500e6 ||
		c.Watch.SaveDetections != 0 || !cmp.Equal(c.Watch.Replay, []string{"@sample", "/etc/clips"}) {
		t.Errorf("got %+v, %v", c, err)
	}
}

var refused = map[string]string{
	"":                                       "nothing to do",
	"watch:\n  listener:\n    engine: x":     "line 3: unknown engine",
	"format: '2'\nwatch:":                    "format 2 is from a newer piwwbench",
	"state_dir:\u00a0a\nwatch: {}":           "no-break space",
	"format: -1\nwatch:":                     "line 1: there is no format -1",
	"watch:\n  keywrod: a":                   `line 2: unknown key "keywrod" in watch`,
	"watch:\n  microphone:\n    rate: fast":  "line 3: rate must be a whole number",
	"watch:\n  engines:\n  - snowboy\n  - x": "line 4: unknown engine",
	"watch:\n  save_detections: -1":          "line 2: save_detections",
	"watch:\nweb:\n  listen_address: 9874":   `line 3: "9874" is not an address`,
	"watch:\nmax_runs_size: 1,5GB":           `line 2: "1,5GB" is not a size`,
	"watch:\nmax_runs_size: 500":             `line 2: "500" is not a size`,
	"watch:\nmax_runs_size: 10EB":            `line 2: "10EB" is not a size`,
	"jobs:\n- {name: ../a, bench: }":         "line 2: a job needs a name",
	"jobs:\n- name: a":                       "line 2: job \"a\" needs either",
	"jobs:\n- {name: a, bench: , profile: }": "line 2: job \"a\" needs either",
	"jobs:\n- schedule: nightly":             `line 2: "nightly" is not a schedule`,
	"jobs:\n- schedule: TZ=UTC":              `line 2: "TZ=UTC" is not a schedule`,
	"jobs:\n- schedule: 0 0 31 2 *":          "no such day",
	"jobs:\n- schedule: '@every -1h'":        "under a second",

	"jobs:\n- {name: a, bench: }\n- {name: a, bench: }": "line 3: two jobs",
	"jobs:\n- {name: a, bench: }\ngpio: {button: x}":    "line 3: a detection pin or a button needs a watch",
}

func TestRefuses(t *testing.T) {
	for text, want := range refused {
		if _, err := Parse([]byte(text), "/"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	whole, err := os.ReadFile(formatOne)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(string(whole))
	f.Add("jobs: [&j {name: a, bench: &b {snr: &n 1}}, {<<: *j, name: b}]\nwatch: {keyword: *n}")
	for text := range refused {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		c, err := Parse([]byte(text), "/etc")
		if err != nil {
			return
		}
		if c.Format > format || !filepath.IsAbs(c.StateDir) || int64(c.MaxRunsSize) < 1e6 || CheckAddress(c.Web.ListenAddress) != nil {
			t.Errorf("accepted %+v", c)
		}
		for _, j := range c.Jobs {
			if !filepath.IsLocal(j.Name) || j.Kind() == "" {
				t.Errorf("accepted %+v", j)
			}
		}
	})
}
