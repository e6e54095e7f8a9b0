package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/piwwbench/piwwbench/internal/plain"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/store"
)

// Scenario writes one result for a terminal. Unless it passed or was skipped,
// or with verbose, that includes what was captured.
func Scenario(w io.Writer, r metrics.ScenarioResult, verbose bool) error {
	var b bytes.Buffer
	word := map[string]string{metrics.Passed: "ok   ", metrics.Failed: "FAIL ", metrics.Broken: "ERROR", metrics.NotRun: "skip "}[r.Outcome]
	fmt.Fprintf(&b, "%s %s (%s)\n", word, plain.Text(r.Name), plain.Text(r.Variant()))
	wrong := r.Outcome == metrics.Failed || r.Outcome == metrics.Broken
	if wrong {
		fmt.Fprintln(&b, "      in", plain.Text(r.File))
	}
	if wrong || verbose && r.Outcome == metrics.Passed {
		for line := range strings.Lines(scenarioDetail(r)) {
			b.WriteString("      " + line)
		}
	}
	_, err := b.WriteTo(w)
	return err
}

func scenarioDetail(r metrics.ScenarioResult) string {
	var b strings.Builder
	for _, reason := range r.Reasons {
		for line := range strings.SplitSeq(reason, "\n") {
			fmt.Fprintln(&b, plain.Text(line))
		}
	}
	for _, note := range r.Notes {
		fmt.Fprintln(&b, "note:", plain.Text(note))
	}
	if len(r.Messages) == 0 && r.Outcome == metrics.Failed {
		b.WriteString("captured nothing\n")
	} else if len(r.Messages) > 0 {
		b.WriteString("captured:\n")
	}
	const shown = 100
	for _, m := range r.Messages[:min(shown, len(r.Messages))] {
		fmt.Fprintln(&b, MessageLine(m))
	}
	if more := len(r.Messages) - shown; more > 0 {
		fmt.Fprintf(&b, "  and %d more\n", more)
	}
	for _, a := range r.STTAudio[:min(shown, len(r.STTAudio))] {
		fmt.Fprintf(&b, "STT got %.2f s of audio, at %.2f s\n", a.Length, a.Seconds)
	}
	return b.String()
}

// MessageLine gives a message's time, type and the start of its data.
func MessageLine(m metrics.Captured) string {
	line := fmt.Sprintf("%8.2f s  %s", m.Seconds, plain.Text(fmt.Sprintf("%.100s", m.Type)))
	data := m.Data
	// Dinkum's announcement is a word's whole configuration.
	if phrase, ok := data["key_phrase"]; ok {
		data = map[string]any{"key_phrase": phrase}
	}
	if text, err := json.Marshal(data); err == nil && len(data) > 0 {
		line += "  " + plain.Text(fmt.Sprintf("%.120s", text))
		if utf8.RuneCount(text) > 120 {
			line += "…"
		}
	}
	return line
}

// CheckSummary counts the outcomes, and says what was under test.
func CheckSummary(c *metrics.Check) string {
	target := "These ran on ports of the listeners; --python runs the installed ones."
	switch {
	case c.Python != "":
		target = "These ran on the listeners that are installed for " + plain.Text(c.Python) + "."
	case c.Bus != "":
		target = "These ran against the listener at " + plain.Text(c.Bus) + "."
	}
	return fmt.Sprintf("%s\n%d passed, %d failed, %d skipped", target,
		c.Count(metrics.Passed), c.Count(metrics.Failed)+c.Count(metrics.Broken), c.Count(metrics.NotRun))
}

// JUnit writes a check as CI servers read it.
func JUnit(w io.Writer, c *metrics.Check) error {
	var doc junitSuites
	s := &doc.Suite
	s.Name, s.Tests, s.Timestamp = "piwwbench", len(c.Scenarios), c.Finished.Format(junitTime)
	s.Failures, s.Errors, s.Skipped = c.Count(metrics.Failed), c.Count(metrics.Broken), c.Count(metrics.NotRun)
	for _, r := range c.Scenarios {
		test := junitCase{Name: fmt.Sprintf("%s (%s)", r.Name, r.Variant()), Class: "piwwbench." + r.Listener, File: r.File, Seconds: fmt.Sprintf("%.3f", r.Seconds)}
		fault := &junitFault{strings.Join(strings.Fields(strings.Join(r.Reasons, "; ")), " "), scenarioDetail(r)}
		if r.Implementation != "" {
			test.Properties = &junitProperties{[]junitProperty{{"implementation", r.Implementation}, {"version", r.Version}}}
		}
		switch r.Outcome {
		case metrics.Failed:
			test.Failure = fault
		case metrics.Broken:
			test.Error = fault
		case metrics.NotRun:
			test.Skipped = fault
		}
		s.Cases = append(s.Cases, test)
	}
	return doc.write(w)
}

// WriteCheck writes a check as JSON, as JUnit and as a page into a folder.
func WriteCheck(dir string, c *metrics.Check) error {
	if err := store.WriteJSON(dir, store.CheckFile, c); err != nil {
		return err
	}
	if err := store.Write(dir, store.JUnitFile, func(w io.Writer) error { return JUnit(w, c) }); err != nil {
		return err
	}
	return writePage(dir, "check.html", c)
}
