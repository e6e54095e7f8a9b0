package report_test

import (
	"bytes"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/report"
	"github.com/piwwbench/piwwbench/metrics/store"
)

const hostile = "=</text><script>x</script>\x1b[2J\uffff"

func wantIn(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%.3000s", want, text)
		}
	}
}

func pageOf(t *testing.T, r *metrics.Results) string {
	t.Helper()
	var b bytes.Buffer
	must.OK(t, report.HTML(&b, r))
	return b.String()
}

func withDetail(r *metrics.Results, d metrics.Detail) *metrics.Results {
	d.Setting, d.WithinTarget = 1e-5, true
	for i := range r.Curves {
		r.Curves[i].Detail = &d
	}
	return r
}

func TestSectionsWithoutDataAreLeftOut(t *testing.T) {
	page := pageOf(t, withDetail(results(t, "a"), metrics.Detail{}))
	if n := strings.Count(page, "<h2"); n != 5 {
		t.Errorf("%d sections, want the advice, the curves, each condition's best, every setting and what was measured", n)
	}
}

func TestPageIsBounded(t *testing.T) {
	speakers := []metrics.Share{metrics.NewShare("zoe", 10, 40)}
	for i := range 1000 {
		speakers = append(speakers, metrics.NewShare(fmt.Sprint("s", i), 1, 1))
	}
	r := withDetail(results(t, "a", "b"), metrics.Detail{MissesByColumn: []metrics.Breakdown{{Column: "speaker", Groups: speakers}}})
	r.Corpus.Skipped = make([]dataset.Skipped, 20000)
	page := pageOf(t, r)
	wantIn(t, page, "zoe", "10 of 40", "<td>1 of 1<small>20.7–100.0%", "982 others, together", "982 of 982", "20000 files")
	if len(page) > 60_000 {
		t.Errorf("the page has %d bytes", len(page))
	}
}

func TestAStoppedSettingKeepsItsFalseAlarmsUnderTheirDataset(t *testing.T) {
	r := results(t, "a", "b")
	whole := []metrics.Alarms{{Dataset: "radio", Count: 1, Seconds: 600}, {Dataset: "speech", Count: 2, Seconds: 7200}}
	r.Curves[0].Detail = &metrics.Detail{Setting: 1e-5, FalseAlarmsByDataset: []metrics.Alarms{{Dataset: "speech", Count: 77, Seconds: 300}}}
	r.Curves[1].Detail = &metrics.Detail{Setting: 1e-5, FalseAlarmsByDataset: whole}
	for i := range r.Curves[0].Points {
		r.Curves[0].Points[i].StoppedAt = 2
	}
	_, section, _ := strings.Cut(pageOf(t, r), "False alarms by background dataset")
	section, _, _ = strings.Cut(section, "</table>")
	cells := strings.Join(strings.Fields(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(section, " ")), " ")
	wantIn(t, cells, "radio 10.0 minutes speech 2.00 hours", "not heard 77 0 per hour (0–0) stopped after 5.0 minutes")
	if n := strings.Count(cells, "stopped"); n != 1 {
		t.Errorf("%d cells are marked as stopped in: %s", n, cells)
	}
}

func TestAudioIsEmbeddedOnce(t *testing.T) {
	dir, outside := t.TempDir(), filepath.Join(t.TempDir(), "private.wav")
	const wav = "RIFF....WAVE and some samples"
	for path, text := range map[string]string{filepath.Join(dir, "a#.wav"): wav, outside: wav, filepath.Join(dir, "notes.txt"): "not audio at all"} {
		must.OK(t, os.WriteFile(path, []byte(text), 0o644))
	}
	must.OK(t, os.Symlink(outside, filepath.Join(dir, "link.wav")))
	r := withDetail(results(t, "a", "b"), metrics.Detail{
		Missed:   []metrics.Event{{File: "1", Audio: "a#.wav"}, {File: "2", Audio: "gone.wav"}, {File: "3", Audio: "link.wav"}, {File: "4", Audio: "notes.txt"}},
		Accepted: []metrics.Event{{File: "5", Audio: "./a#.wav"}},
	})
	must.OK(t, report.WriteFolder(dir, r))
	page := string(must.Read(t, dir, store.PageFile))
	wantIn(t, page, "4 or more, with 1 to play", "Missed by b, a", `href="a%23.wav"`, `href="#player-1"`, "b (4 of 19)")
	if players, copies := strings.Count(page, "<audio"), strings.Count(page, base64.StdEncoding.EncodeToString([]byte(wav))); players != 1 || copies != 1 {
		t.Errorf("%d players and %d copies of the audio, want one of each", players, copies)
	}
	if strings.Contains(pageOf(t, r), "<audio") {
		t.Error("a page without a folder has a player")
	}
	for _, name := range []string{outside, "../a.wav"} {
		r.Curves[0].Detail.Missed[0].Audio = name
		if err := report.WriteFolder(dir, r); err == nil || !strings.Contains(err.Error(), "outside the run's folder") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestPlotFiles(t *testing.T) {
	dir := t.TempDir()
	plots := func() (names []string) {
		entries, _ := os.ReadDir(filepath.Join(dir, "plots"))
		for _, e := range entries {
			names = append(names, e.Name())
		}
		return names
	}
	r := withDetail(results(t, hostile, "plain"), metrics.Detail{Delay: &metrics.Delay{Hits: 1}})
	r.Keyword = hostile
	r.Profile = &metrics.Profile{Engines: []metrics.Cost{{Engine: metrics.Engine{Engine: "plain"}, CPUPercent: 1}}}
	for _, snr := range []float64{10, -5} {
		name := fmt.Sprintf("noisy-%gdb", snr)
		r.Conditions = append(r.Conditions, metrics.Condition{Name: name, SNR: &snr})
		for _, c := range r.CurvesIn("clean") {
			c.Condition = name
			r.Curves = append(r.Curves, c)
		}
	}
	must.OK(t, report.WriteFolder(dir, advised(t, r)))
	for _, name := range []string{"misses_clean", "roc_clean", "roc_noisy--5db", "advice", "conditions", "cpu", "snr", "delay"} {
		var drawing struct {
			Texts []string `xml:"g>text"`
		}
		must.OK(t, xml.Unmarshal(must.Read(t, dir, "plots", name+".svg"), &drawing))
		wantIn(t, strings.Join(drawing.Texts, "\n"), "plain", "</text><script>")
		_, err := png.DecodeConfig(bytes.NewReader(must.Read(t, dir, "plots", name+".png")))
		must.OK(t, err)
	}
	must.OK(t, os.WriteFile(filepath.Join(dir, "plots", "mine.png"), nil, 0o644))
	must.OK(t, report.WriteFolder(dir, results(t, "a")))
	if diff := cmp.Diff([]string{"advice.png", "advice.svg", "mine.png", "misses_clean.png", "misses_clean.svg", "roc_clean.png", "roc_clean.svg"}, plots()); diff != "" {
		t.Error(diff)
	}
}
