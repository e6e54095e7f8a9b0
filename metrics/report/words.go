package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/effect"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/stats"
)

// The table and the page say things in the same words.

func setting(v float64) string {
	return strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-").Replace(strconv.FormatFloat(v, 'g', -1, 64))
}

// percent never rounds some misses to none, or some hits to none.
func percent(v float64) string {
	switch {
	case v > 0 && v < 0.0005:
		return "<0.1%"
	case v < 1 && v >= 0.9995:
		return ">99.9%"
	}
	return fmt.Sprintf("%.1f%%", 100*v)
}

func percentRange(in stats.Interval) string {
	high := percent(in.High)
	if strings.HasPrefix(high, ">") {
		high = "100.0%" // a bound may be rounded outwards
	}
	return strings.TrimSuffix(percent(in.Low), "%") + "–" + high
}

// number gives three significant digits, and no exponent for large values.
func number(v float64) string {
	if v >= 100 {
		return fmt.Sprintf("%.0f", v)
	}
	return fmt.Sprintf("%.3g", v)
}

// rough gives two significant digits, for a sentence.
func rough(v float64) string {
	if v >= 10 {
		return fmt.Sprintf("%.0f", v)
	}
	return fmt.Sprintf("%.2g", v)
}

func length(seconds float64) string {
	switch {
	case seconds >= 3600:
		return fmt.Sprintf("%.2f hours", seconds/3600)
	case seconds >= 120:
		return fmt.Sprintf("%.1f minutes", seconds/60)
	}
	return count(int(math.Round(seconds)), "second")
}

func seconds(v float64) string { return strings.Replace(fmt.Sprintf("%.2f s", v), "-0.00", "0.00", 1) }

// list joins words as a sentence does, with "and" or "or" before the last.
func list(words []string, conjunction string) string {
	if n := len(words) - 1; n > 0 {
		return strings.Join(words[:n], ", ") + " " + conjunction + " " + words[n]
	}
	return strings.Join(words, "")
}

// some is list for names that may be many.
func some(names []string, conjunction string) string {
	const shown = 3
	if len(names) > shown+1 {
		names = append(names[:shown:shown], fmt.Sprint(len(names)-shown, " others"))
	}
	return list(names, conjunction)
}

func alarmRate(perHour float64) string {
	if perHour == 1 {
		return "1 false alarm per hour"
	}
	return fmt.Sprintf("%g false alarms per hour", perHour)
}

// alarmsUpTo gives false alarms per hour, with the most that they may be.
func alarmsUpTo(perHour, upper float64) string {
	return fmt.Sprintf("%s (up to %s)", number(perHour), number(upper))
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

func corpusSummary(c metrics.Corpus) string {
	summary := fmt.Sprintf("%s of background in %s", length(c.BackgroundSeconds), count(c.BackgroundClips, "clip"))
	if c.Keywords > 0 {
		kind := "recording"
		switch all, synthetic := c.Listed(dataset.Positives); synthetic {
		case 0:
		case all:
			kind = "synthetic recording"
		default:
			kind = "real and synthetic recording"
		}
		summary = count(c.Keywords, kind) + " of the word, and " + summary
	}
	if c.SilentSeconds > 0 {
		summary += fmt.Sprintf(", not counting %s of digital silence", length(c.SilentSeconds))
	}
	if c.Rooms > 0 {
		summary += ", with " + count(c.Rooms, "measured room")
	}
	return summary
}

func conditionTitle(c metrics.Condition) string {
	switch {
	case c.SNR == nil:
		return c.Name
	case c.RMSSNR == nil:
		return fmt.Sprintf("%s (SNR %g dB)", c.Name, *c.SNR)
	}
	return fmt.Sprintf("%s (SNR %g dB by peak energy, %.1f dB by RMS)", c.Name, *c.SNR, *c.RMSSNR)
}

// conditionMeaning is for a reader who does not know what an SNR is.
func conditionMeaning(c metrics.Condition) string {
	return strings.Join(effect.Condition(c.Name).Describe().Phrases, ", ")
}

func boardSummary(b metrics.Board) string {
	s := fmt.Sprintf("%s, %s", b.Arch, count(b.Cores, "core"))
	if b.Model != "" {
		s = b.Model + ", " + s
	}
	if b.Emulated {
		s += ", under emulation"
	}
	return s
}

// targetWarning explains the starred targets, which are the same for every curve of a run.
func targetWarning(r *metrics.Results) string {
	if len(r.Curves) == 0 {
		return ""
	}
	var targets, hours []string
	for _, t := range r.Curves[0].Targets {
		if t.Flagged {
			targets, hours = append(targets, fmt.Sprint(t.Target)), append(hours, number(3/t.Target))
		}
	}
	if targets == nil {
		return ""
	}
	return fmt.Sprintf("%s of background cannot show a rate of %s false alarms per hour: that takes %s hours",
		length(r.Corpus.BackgroundSeconds), list(targets, "or"), list(hours, "or"))
}
