package table

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const maxSeconds = 1000 * 3600

// A Unit is what a column of times counts.
type Unit string

// The units that a heading may state.
const (
	Unstated    Unit = ""
	Second      Unit = "s"
	Millisecond Unit = "ms"
	Minute      Unit = "min"
	// Sample counts at the file's own rate.
	Sample Unit = "samples"
)

var units = map[string]Unit{
	"s": Second, "sec": Second, "secs": Second, "second": Second, "seconds": Second,
	"hhmmss": Second, "mmss": Second, "hms": Second,
	"ms": Millisecond, "msec": Millisecond, "millis": Millisecond, "millisecond": Millisecond, "milliseconds": Millisecond,
	"min": Minute, "mins": Minute, "minutes": Minute,
	"sample": Sample, "samples": Sample,
}

// A TimeColumn is a column of times. Its Name is empty if the table has none.
type TimeColumn struct {
	Name string
	Unit Unit
}

// Times are the columns that place a clip in its file.
type Times struct {
	Start, End, Duration TimeColumn
	// Unread are the other columns whose headings sound like a place in a file, such as start_frame.
	Unread []string
}

var (
	notLetters = regexp.MustCompile(`[^\pL\pN]+`)
	// timeHeading is matched without spaces or punctuation. Its groups are what is timed, the edge and the unit.
	timeHeading = regexp.MustCompile(`^(|t|time|sample|segment|seg|clip|event|word|keyword|kw|wakeword|ww|speech|utt|utterance|audio)` +
		`(start|beginn?|onset|offset|from|ende?|stop|to|duration|dur|length|len|dauer|finish|anfang|d[eé]but|inicio|fin|in|out)` +
		`(?:time|timestamp|point)?(?:in)?(.*)$`)
	timeLike = regexp.MustCompile(`(?:^|_)(?:start|begin|onset|end|stop|[tx]min|[tx]max|t[01]|time|times|timestamp|timecode)(?:$|[_(\[])`)
	// plainTimes win over other headings for the same edge, in this order.
	plainTimes = []string{"start", "start_time", "start_seconds", "end", "end_time", "end_seconds", "offset", "duration"}
)

// TimesOf finds the time columns among a table's columns. Headings such as
// word_start count only in a table that has no plain start or end.
func TimesOf(columns []string) Times {
	t := timesAmong(columns, false)
	if t.Start.Name == "" && t.End.Name == "" {
		t = timesAmong(columns, true)
	}
	for _, name := range columns {
		if timeLike.MatchString(name) && name != t.Start.Name && name != t.End.Name {
			t.Unread = append(t.Unread, name)
		}
	}
	return t
}

func timesAmong(columns []string, qualified bool) Times {
	edges := map[string]TimeColumn{}
	for _, name := range slices.Concat(plainTimes, columns) {
		if !slices.Contains(columns, name) {
			continue
		}
		if edge, unit, ok := parseTimeHeading(name, qualified); ok && edges[edge].Name == "" {
			edges[edge] = TimeColumn{name, unit}
		}
	}
	found := slices.Collect(maps.Keys(edges))
	first := func(names ...string) TimeColumn { return edges[firstOf(names, found)] }
	t := Times{Start: first("start", "begin", "onset"), End: first("end", "stop"), Duration: first("duration")}
	// These headings have other meanings, so they count only in pairs.
	for _, pair := range [][2]string{{"from", "to"}, {"in", "out"}} {
		if t.Start.Name == "" && edges[pair[0]].Name != "" && edges[pair[1]].Name != "" {
			t.Start = edges[pair[0]]
		}
	}
	if t.Start.Name == "" {
		t.Start = first("anfang", "beginn", "debut", "début", "inicio", "offset") // in NeMo, a duration follows the offset
	}
	if t.Start.Name == "" {
		return t
	}
	t.End = first("end", "stop", "finish", "ende", "fin", "to", "out")
	t.Duration = first("duration", "dur", "length", "len", "dauer")
	if t.End.Name == "" && t.Start != edges["offset"] && (t.Duration.Name == "" || t.Start == edges["onset"]) {
		t.End = edges["offset"] // as in sound event lists, where it follows the onset
	}
	return t
}

func parseTimeHeading(name string, qualified bool) (edge string, unit Unit, ok bool) {
	m := timeHeading.FindStringSubmatch(notLetters.ReplaceAllString(name, ""))
	switch {
	case m == nil, m[1] != "" && !qualified:
		return "", Unstated, false
	case m[3] == "" && m[1] == "sample":
		return m[2], Sample, true
	case m[3] == "":
		return m[2], Unstated, true
	case slices.Contains([]string{"to", "from", "stop", "in", "out", "len", "fin"}, m[2]) && strings.HasSuffix(name, m[2]+"s"):
		return "", Unstated, false // a plural, as in "stops"
	}
	unit, ok = units[m[3]]
	return m[2], unit, ok
}

// Seconds reads a cell of the column. A column of samples needs its file's rate.
func (c TimeColumn) Seconds(cell string, rate float64) (float64, error) {
	perSecond := 1.0
	switch c.Unit {
	case Unstated, Second:
		return Seconds(cell)
	case Millisecond:
		perSecond = 1000
		cell = strings.TrimSpace(strings.TrimSuffix(cell, "ms"))
	case Minute:
		perSecond = 1.0 / 60
	case Sample:
		perSecond = rate
	}
	if c.Unit != Minute && thousands.MatchString(cell) {
		return 0, fmt.Errorf("%.40q under %s may have decimals or a thousands separator: write a whole number with no separator", cell, c.Name)
	}
	n, err := number(cell)
	if seconds := n / perSecond; err == nil && seconds >= 0 && seconds <= maxSeconds {
		return seconds, nil
	}
	return 0, fmt.Errorf("%.40q under %s is not a time from 0 to %d seconds", cell, c.Name, maxSeconds)
}

var (
	thousands = regexp.MustCompile(`^[1-9]\d{0,2}(?:[.,]\d{3})+$`)
	clockTime = regexp.MustCompile(`^(?:(\d+):)?(\d+):([0-5]\d(?:[.,]\d+)?)$`)
	withUnit  = regexp.MustCompile(`^([\d.,]+) ?(ms|s|sec)$`)
)

func number(text string) (float64, error) {
	return strconv.ParseFloat(strings.Replace(strings.TrimSpace(text), ",", ".", 1), 64)
}

// Seconds reads a time such as 62.5, 62,5, 1:02.5, 0:01:02.5, 62.5 s or 62500 ms.
func Seconds(text string) (float64, error) {
	v, err := number(text)
	if err != nil {
		v, err = spelledTime(strings.TrimSpace(text))
	}
	if err == nil && v >= 0 && v <= maxSeconds {
		return v, nil
	}
	return 0, fmt.Errorf("%.40q is not a number of seconds from 0 to %d", text, maxSeconds)
}

func spelledTime(text string) (float64, error) {
	if m := withUnit.FindStringSubmatch(text); m != nil {
		if m[2] == "ms" {
			return TimeColumn{Unit: Millisecond}.Seconds(m[1], 0)
		}
		return number(m[1])
	}
	m := clockTime.FindStringSubmatch(text)
	if m == nil {
		return 0, strconv.ErrSyntax
	}
	var seconds float64
	for _, field := range m[1:] {
		n, err := number("0" + field)
		if err != nil {
			return 0, err
		}
		seconds = 60*seconds + n
	}
	return seconds, nil
}
