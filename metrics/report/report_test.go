package report_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/report"
	"github.com/piwwbench/piwwbench/metrics/score"
	"github.com/piwwbench/piwwbench/metrics/store"
)

// results has two settings for each engine, over 100 keywords and 4 hours.
func results(t *testing.T, labels ...string) *metrics.Results {
	t.Helper()
	r := &metrics.Results{
		Format:     metrics.Format,
		Keyword:    "alexa",
		Options:    metrics.Options{Targets: []float64{0.1, 1}},
		Corpus:     metrics.Corpus{Keywords: 100, BackgroundClips: 9, BackgroundSeconds: 4 * 3600},
		Conditions: []metrics.Condition{{Name: "clean"}},
	}
	for i, label := range labels {
		var points []metrics.Point
		for j, setting := range []float64{1e-5, 1e-10} {
			misses := 20 - 10*j - i
			p, err := metrics.NewPoint(setting, metrics.Counts{Hits: 100 - misses, Misses: misses, FalseAlarms: 2 + 6*j, BackgroundSamples: 4 * 3600 * 16000})
			if err != nil {
				t.Fatal(err)
			}
			points = append(points, p)
		}
		r.Engines = append(r.Engines, metrics.Engine{Engine: label})
		r.Curves = append(r.Curves, metrics.Curve{Engine: label, Condition: "clean", Points: points}.At(r.Options.Targets, points[0].BackgroundSeconds))
	}
	r.RankedAt = metrics.Rank(r.Curves)
	return advised(t, r)
}

func advised(t *testing.T, r *metrics.Results) *metrics.Results {
	t.Helper()
	must.OK(t, score.Advise(r, nil))
	r.Warnings = nil
	return r
}

func TestTable(t *testing.T) {
	var b bytes.Buffer
	if err := report.Table(&b, results(t, "worse", "better")); err != nil {
		t.Fatal(err)
	}
	want := `"alexa": 100 recordings of the word, and 4.00 hours of background in 9 clips.

Use better at setting 1e-5.
Expect it to miss the word 19.0% of the time (11.8–28.1%), and to wake by mistake about 0.5 times in an hour of sound like the background, and perhaps 1.33.
Where two intervals overlap, the difference may be chance.

advice: one setting for all conditions, ranked at 1 false alarm per hour
RANK  ENGINE  TARGET/H  SETTING  MISSED  95% INTERVAL  FALSE ALARMS/H    VERDICT
1     better  0.1 1     1e-5     19.0%   11.8–28.1%    0.5 (up to 1.33)  not assured
2     worse   0.1 1     1e-5     20.0%   12.7–29.2%    0.5 (up to 1.33)  not assured

4.00 hours of background cannot assure a target of 0.1 per hour: that takes 23 hours. A setting with no false alarm in it assures 0.576 per hour.
No setting assures the target for better and worse. The one with the fewest false alarms is shown.
The sweep ends at the setting for better and worse: a less sensitive one may have fewer false alarms.
No condition has a room, so this run cannot tell how an engine hears from across one, which is usually far worse: add --condition home.

For comparison with published figures, each condition at its own best setting, which a device cannot match.
Here “up to” is the end of a 95% interval, which is higher than the advice's 90% bound and needs more hours.

clean, ranked at 1 false alarm per hour
RANK  ENGINE  TARGET/H  MISS RATE  95% INTERVAL  SETTING  FALSE ALARMS/H
1     better  0.1*      19.0%      12.5–27.8%    1e-5     0.5 (up to 1.81), not reached
              1         19.0%      12.5–27.8%    1e-5     0.5 (up to 1.81)
2     worse   0.1*      20.0%      13.3–28.9%    1e-5     0.5 (up to 1.81), not reached
              1         20.0%      13.3–28.9%    1e-5     0.5 (up to 1.81)
* 4.00 hours of background cannot show a rate of 0.1 false alarms per hour: that takes 30 hours.

`
	if diff := cmp.Diff(want, b.String()); diff != "" {
		t.Error(diff)
	}
}

func TestTargetsWithOneAnswerShareARow(t *testing.T) {
	r := results(t, "a")
	r.Curves[0] = r.Curves[0].At([]float64{0.1, 0.2, 0.5, 1, 2}, r.Corpus.BackgroundSeconds)
	var b bytes.Buffer
	must.OK(t, report.Table(&b, r))
	wantIn(t, strings.Join(strings.Fields(b.String()), " "), "a 0.1* 0.2* 20.0% 13.3–28.9% 1e-5 0.5 (up to 1.81), not reached 0.5* 1 20.0%", ") 2 10.0%",
		"a rate of 0.1, 0.2 or 0.5 false alarms per hour: that takes 30, 15 or 6 hours.")
}

func TestFolder(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "mine.csv"), nil, 0o644); err != nil {
		t.Fatal(err)
	}
	last := results(t, "../a b", "A:b")
	for _, r := range []*metrics.Results{results(t, "dropped"), last} {
		if err := report.WriteFolder(dir, r); err != nil {
			t.Fatal(err)
		}
	}
	var names []string
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		names = append(names, e.Name())
	}
	if diff := cmp.Diff([]string{"A_b_clean.csv", "a_b_clean_2.csv", "mine.csv", "plots", "report.html", "results.json"}, names); diff != "" {
		t.Error(diff)
	}
	table, _ := os.ReadFile(filepath.Join(dir, "A_b_clean.csv"))
	if lines := strings.Split(string(table), "\n"); !strings.HasPrefix(lines[0], "sensitivity,false_alarm_per_hour,miss_rate,") ||
		!strings.HasPrefix(lines[2], "1e-10,2,0.09,91,9,8,14400,") {
		t.Errorf("CSV:\n%s", table)
	}
	read, err := store.ReadResults(dir)
	if diff := cmp.Diff(last, read); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const text = "</svg><script>x</script>\x1b[2J"
	r := results(t, text)
	r.Keyword, r.Warnings = text, []string{text}
	r.Corpus.Skipped = []dataset.Skipped{{File: text, Reason: text}}
	r.Failed = []metrics.Problem{{Engine: text, Reason: text}}
	var page, table bytes.Buffer
	if err := report.HTML(&page, r); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(page.String(), "<script>") || !strings.Contains(page.String(), "&lt;script&gt;") {
		t.Error("the page does not escape markup")
	}
	if err := report.Table(&table, r); err != nil || strings.Contains(table.String(), "\x1b") {
		t.Errorf("the table passes on an escape sequence (error %v)", err)
	}
}

func TestEveryEngineFailed(t *testing.T) {
	r := results(t)
	r.Corpus, r.Failed = metrics.Corpus{}, []metrics.Problem{{Engine: "snowboy", Reason: "licence expired"}}
	var b bytes.Buffer
	if err := report.HTML(&b, r); err != nil {
		t.Fatal(err)
	}
	if err := report.Table(&b, r); err != nil {
		t.Fatal(err)
	}
	if strings.Count(b.String(), "licence expired") != 2 || strings.Contains(b.String(), "0 recordings") {
		t.Error(b.String())
	}
}
