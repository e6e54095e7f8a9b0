//go:build system

package system

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/capture"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
	"github.com/piwwbench/piwwbench/metrics"
)

// review returns the address of its page.
func review(t *testing.T, dir string) (r *running, url string) {
	r = start(t, native(t).command(t, "review", dir, "--address", "127.0.0.1:0"))
	must.Await(t, "the address", func() bool {
		url = regexp.MustCompile(`http://\S+/\n`).FindString(r.stdout.String())
		return url != ""
	})
	return r, strings.TrimSpace(url)
}

func (p tab) await(what, expression string) {
	p.t.Helper()
	must.Await(p.t, what, func() bool { return evaluate[bool](p, expression) })
}

func (p tab) awaitClips(least int) {
	p.t.Helper()
	p.await(fmt.Sprint(least, " clips"), fmt.Sprintf(`document.querySelectorAll("#events li").length >= %d`, least))
}

func (p tab) press(keys ...string) {
	for _, key := range keys {
		p.do(chromedp.KeyEvent(key))
	}
}

func contentsOf(t *testing.T, dir string) *capture.Contents {
	c, err := capture.Folder(dir).Read()
	must.OK(t, err)
	return c
}

// awaitLabels takes those of the first events. A deleted one has "gone".
func awaitLabels(t *testing.T, dir string, want ...capture.Label) {
	t.Helper()
	must.Await(t, fmt.Sprintf("the labels %q", want), func() bool {
		return slices.EqualFunc(contentsOf(t, dir).Events[:len(want)], want, func(e *capture.Event, label capture.Label) bool {
			return e.Label == label && e.HasClip || label == "gone" && !e.HasClip
		})
	})
}

func TestReviewOfALiveMicrophone(t *testing.T) {
	t.Parallel()
	const odd = `<img/src=x>"`
	s := pulseAudio(t, sink("mic"))
	a := serve(t, s.with(native(t)), `
watch: {microphone: {device: mic}, engines: ['openwakeword:setting=0.0001,label=`+odd+`', microwakeword], save_detections: 50}
jobs: [{name: cost, profile: {engines: microwakeword, length: 1s, runs: 1}}]`)
	a.awaitLog("msg=listening")
	dir := filepath.Join(filepath.Dir(a.config), "state/detections")
	server, url := review(t, dir)
	page := browse(t, url)
	page.await("the empty page", `!document.getElementById("empty").hidden`)
	page.fits()
	page.photograph("review-empty")

	speech, _ := filepath.Glob(testenv.Data(t, "data/speech/*/*.flac"))
	room := sox(t, []string{alexa(t, 3), speech[0]})
	s.playUntil("mic", room, func() bool { return len(contentsOf(t, dir).Events) >= 4 })
	page.awaitClips(4)
	page.wantText("Fired: " + odd)
	page.await("a rate that waits for labels", `/No false alarm labelled yet/.test(document.body.innerText)`)

	// The watch goes on saving while two pages label.
	start(t, s.program("paplay").command(t, "-d", "mic", room))
	other := browse(t, url)
	other.awaitClips(4)
	other.press(kb.ArrowDown, kb.ArrowDown, kb.ArrowDown, "n")
	page.press("y", "u", "z")
	awaitLabels(t, dir, capture.Word, capture.Unlabelled, capture.Unlabelled, capture.NotWord)
	page.press("n", kb.Delete, kb.Escape, kb.Delete, kb.Enter)
	awaitLabels(t, dir, capture.Word, capture.NotWord, "gone", capture.NotWord)
	page.await("the other page's label", `document.querySelectorAll('[data-label="not-word"]').length == 2`)

	must.OK(t, server.cmd.Process.Kill())
	server.status()
	page.press("u")
	page.await("a complaint", `/not running/.test(document.getElementById("problem").innerText) && !document.querySelector('[data-label="unsure"]')`)

	native(t).run(t, "jobs", "start", "cost", "--wait", "--config", a.config)
	must.Await(t, "the metrics", func() bool { return a.metric(`room_false_alarms_per_hour`) > 0 })
	a.stop(syscall.SIGTERM)

	_, url = review(t, dir)
	page.do(chromedp.Navigate(url))
	page.awaitClips(3)
	labels := evaluate[[]string](page, `[...document.querySelectorAll("#events li")].slice(0, 3).map(li => li.dataset.label)`)
	if !slices.Equal(labels, []string{"word", "not-word", "not-word"}) {
		t.Errorf("after a restart, the labels are %q", labels)
	}
	for _, r := range metrics.RoomRates(contentsOf(t, dir)) {
		shown := evaluate[string](page, fmt.Sprintf(`Number((%d / %v).toPrecision(3)).toLocaleString("en")`, r.FalseAlarms, r.Hours))
		page.await("a rate of "+shown, fmt.Sprintf(`[...document.querySelectorAll(".rate")].some(p => p.innerText.replace("At least ", "") === "%s per hour")`, shown))
	}
	page.await("the interval's unit", `/interval is \S+ to \S+ per hour/.test(document.body.innerText)`)
	page.press(" ")
	page.await("the clip to play", `parseFloat(document.getElementById("playhead")?.style.width) > 0`)
	page.fits()
	page.photograph("review")
}

// oldClips makes a folder as the first release saved it, with no manifest.
func oldClips(t *testing.T, count int) string {
	dir := t.TempDir()
	wake, err := audio.Open(built(t, "internal/sample/data/listener/wake.flac"))
	must.OK(t, err)
	defer wake.Close()
	samples, err := audio.Append(nil, wake, 3*audio.SampleRate)
	must.OK(t, err)
	first := filepath.Join(t.TempDir(), "clip.wav")
	must.OK(t, audio.SaveWAV(first, samples, 0o644))
	for i := range count {
		must.OK(t, os.Link(first, filepath.Join(dir, time.Unix(1773453600+int64(i)*97, 0).UTC().Format("20060102T150405Z.wav"))))
	}
	return dir
}

// The browser reports that a dialog has closed some time after it did, and by then it can be open again.
func TestReviewDeletesAfterAChangeOfMind(t *testing.T) {
	t.Parallel()
	const clips = 20
	dir := oldClips(t, clips)
	_, url := review(t, dir)
	page := browse(t, url)
	page.awaitClips(clips)
	for range clips - 2 {
		page.press(kb.Delete, kb.Escape, kb.Delete, kb.Enter)
	}
	page.await("two clips", `document.querySelectorAll("#events li").length == 2`)

	// Clicks within one task leave the browser no time at all.
	kept := contentsOf(t, dir).Events[clips-2].File
	evaluate[int](page, `["#delete", "#keep", "#events li:last-child", "#delete", "#confirm-delete"].map(s => document.querySelector(s).click()).length`)
	page.press("y")
	must.Await(t, "the clip that was kept, alone", func() bool {
		left := slices.DeleteFunc(contentsOf(t, dir).Events, func(e *capture.Event) bool { return !e.HasClip })
		return len(left) == 1 && left[0].File == kept && left[0].Label == capture.Word
	})
}

func TestReviewOfTwoThousandOldClips(t *testing.T) {
	t.Parallel()
	dir := oldClips(t, 2000)
	_, url := review(t, dir)
	page := browse(t, url)
	page.awaitClips(2000)
	page.press(strings.Split(strings.Repeat("yn", 50), "")...)
	awaitLabels(t, dir, slices.Repeat([]capture.Label{capture.Word, capture.NotWord}, 50)...)
	page.wantText("2000 clips, 1900 to label")
	page.fits()
	evaluate[bool](page, `(s => { s.value = "word"; return s.dispatchEvent(new Event("change", {bubbles: true})) })(document.getElementById("by-label"))`)
	page.wantText("50 of 2000 clips")
}

func TestCapturesGateAModel(t *testing.T) {
	t.Parallel()
	const lax = "openwakeword:setting=0.002"
	dir, runs := filepath.Join(t.TempDir(), "captures"), t.TempDir()
	speech, _ := filepath.Glob(testenv.Data(t, "data/speech/*/*.flac"))
	hear := func(label capture.Label, files ...string) {
		native(t).nicely().run(t, append([]string{"listen", "--engine", lax, "--captures", dir, "--unpaced", "--replay"}, files...)...)
		for _, e := range contentsOf(t, dir).Events {
			if e.Label == capture.Unlabelled {
				must.OK(t, capture.Folder(dir).SetLabel(e.File, label))
			}
		}
	}
	hear(capture.Word, alexa(t, 3))
	hear(capture.NotWord, speech[:100]...)

	for name, spec := range map[string]string{"old": lax, "new": "microwakeword:setting=0.9"} {
		out := native(t).nicely().run(t, "bench", "--keyword", "alexa", "--positives", dir, "--negatives", dir, "--background", speech[100],
			"--engine", spec+",label=model", "--no-profile", "--out", filepath.Join(runs, name))
		if !bytes.Contains(out, []byte("favour the engine that caught them (openwakeword)")) {
			t.Errorf("the results do not say whom the positives favour:\n%s", out)
		}
	}
	native(t).run(t, "compare", runs+"/old", runs+"/new")
	back := start(t, native(t).command(t, "compare", "--json", runs+"/new", runs+"/old"))
	if back.status() != 1 || !strings.Contains(back.stderr.String(), "near misses") {
		t.Error("the model that accepts the old false alarms is not failed for them")
	}
}
