package report

import (
	"bytes"
	"fmt"
	"io"
	"regexp"

	"github.com/piwwbench/piwwbench/internal/plain"
	"github.com/piwwbench/piwwbench/metrics"
)

// CostTable writes a profile for a terminal.
func CostTable(w io.Writer, p *metrics.Profile) error {
	var b bytes.Buffer
	if len(p.Engines) > 0 {
		fmt.Fprintf(&b, "%q on %s.\n%s\n\n", p.Keyword, boardSummary(p.Board), plain.Text(profileSummary(p)))
		costs(&b, p)
		writeSentences(&b, costNotes(p))
		b.WriteString("\n")
		frameTimes(&b, p)
		b.WriteString("\n")
		for _, c := range p.Engines {
			fmt.Fprintf(&b, "%s: %s.\n", plain.Text(c.Engine.Engine), costDetail(c))
		}
		writeSentences(&b, costWarnings(p))
	}
	problems(&b, p.Absent, p.Failed)
	_, err := b.WriteTo(w)
	return err
}

func costs(b *bytes.Buffer, p *metrics.Profile) {
	rows := [][]string{{"ENGINE", "RUNTIME", "REAL-TIME FACTOR", "RANGE", "CPU", "ENGINE MEMORY", "PEAK RSS"}}
	for _, c := range p.Engines {
		cells := []string{notMeasured, "-", "-", "-", "-"}
		if c.Measured.HasCost() {
			spread := number(c.RealTimeFactorLow) + "–" + number(c.RealTimeFactorHigh)
			cells = []string{number(c.RealTimeFactor), spread, number(c.CPUPercent) + "%", engineMemory(c), megabytes(c.PeakRSSBytes)}
		}
		rows = append(rows, append([]string{c.Engine.Engine, c.Runtime}, cells...))
	}
	writeRows(b, rows)
}

func frameTimes(b *bytes.Buffer, p *metrics.Profile) {
	rows := [][]string{{"ENGINE", "SETTING", "FRAME: MEDIAN", "99TH", "WORST", "DEADLINE", "LATE", "LOAD TIME"}}
	for _, c := range p.Engines {
		cells := []string{notMeasured, "-", "-", "-", "-", "-"}
		if f := c.Frames; c.Measured.HasTimes() {
			cells = []string{
				milliseconds(f.MedianSeconds), milliseconds(f.P99Seconds), milliseconds(f.WorstSeconds), milliseconds(f.DeadlineSeconds),
				fmt.Sprintf("%d of %d", f.Late, f.Count), milliseconds(c.LoadSeconds),
			}
		}
		rows = append(rows, append([]string{c.Engine.Engine, setting(c.Setting)}, cells...))
	}
	writeRows(b, rows)
}

const notMeasured = "not measured"

// engineMemory marks the figure that is not comparable with the others.
func engineMemory(c metrics.Cost) string {
	if c.MemoryKind == metrics.MemoryProcess {
		return megabytes(c.EngineMemoryBytes) + " (process)"
	}
	return megabytes(c.EngineMemoryBytes)
}

func costNotes(p *metrics.Profile) []string {
	var engines []metrics.Engine
	for _, c := range p.Engines {
		engines = append(engines, c.Engine)
	}
	return engineNotes(engines)
}

var figures = regexp.MustCompile(`[\d.]+`)

// costWarnings says once what spoilt the figures of several engines. Its numbers are those of the first.
func costWarnings(p *metrics.Profile) (sentences []string) {
	var warnings remarks
	for _, c := range p.Engines {
		for _, warning := range c.Warnings {
			warnings.add(figures.ReplaceAllString(warning, ""), warning, c.Engine.Engine)
		}
	}
	for _, warning := range warnings {
		sentence := fmt.Sprintf("Warning: %s: %s.", warning.engines[0], warning.text)
		if others := warning.engines[1:]; len(others) > 0 {
			sentence += fmt.Sprintf(" Likewise for %s.", some(others, "and"))
		}
		sentences = append(sentences, sentence)
	}
	return sentences
}

func profileSummary(p *metrics.Profile) string {
	pace := "as fast as it goes"
	if p.Paced {
		pace = "in real time"
	}
	return fmt.Sprintf("Each engine alone, %s over %s of %s, %s.", count(p.Runs, "run"), length(p.AudioSeconds), p.Audio, pace)
}

// costDetail says what the memory is made of, and what state the board was in.
func costDetail(c metrics.Cost) string {
	if !c.Measured.HasCost() {
		return "its cost is not measured, because its process is not known"
	}
	text := fmt.Sprintf("%s of C heap, %s of Go heap, %s of mapped files", megabytes(c.CHeapBytes), megabytes(c.GoHeapBytes), megabytes(c.MappedBytes))
	if c.MemoryKind == metrics.MemoryProcess {
		text = fmt.Sprintf("CPU and memory are of the %s's whole processes, and engine memory is their private resident memory", plain.Text(string(c.Measured)))
	}
	if words := c.Options["dictionary"]; words != "" {
		text += ", with the " + plain.Text(words) + " dictionary"
	}
	e := c.Environment
	if e.ClockHighHz > 0 {
		text += fmt.Sprintf("; %.0f–%.0f MHz (%s)", e.ClockLowHz/1e6, e.ClockHighHz/1e6, e.Governor)
	}
	if e.PeakCelsius != nil {
		text += fmt.Sprintf("; up to %.0f °C", *e.PeakCelsius)
	}
	return text
}

func milliseconds(seconds float64) string { return number(seconds*1000) + " ms" }

func megabytes(bytes int64) string { return fmt.Sprintf("%.2f MB", float64(bytes)/1e6) }
