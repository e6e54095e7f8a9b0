package dataset

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset/table"
)

func toSamples(seconds float64) int64 { return int64(math.Round(seconds * audio.SampleRate)) }

// statedLength is a row's duration in samples, or 0. Stored subsets depend on which column counts.
func statedLength(r *table.Reader) int64 {
	if cell := r.Get("duration"); cell != "" {
		seconds, _ := table.Seconds(cell) // a bad cell states nothing
		return toSamples(seconds)
	}
	return 0
}

// A cutter reads the parts of files that one table's rows name.
type cutter struct {
	*finder
	// rate is that of rateOf, the last file that was opened for it.
	rateOf string
	rate   float64
	// latest is the part that ends last. fractions is whether any time is not a bare whole number.
	latest    Clip
	fractions bool
}

// part is the stretch that a row names. A duration alone only describes the whole file.
func (k *cutter) part(r *table.Reader, times table.Times, c Clip) (from, length int64, err error) {
	if times.Start.Name == "" && times.End.Name == "" {
		return 0, 0, nil
	}
	has := func(column table.TimeColumn) bool { return column.Name != "" && r.Get(column.Name) != "" }
	if has(times.Start) && has(times.End) && has(times.Duration) {
		times = withImpliedUnit(r, times)
	}
	if has(times.Start) {
		if from, err = k.samples(r, times.Start, c); err != nil {
			return 0, 0, err
		}
	}
	switch {
	case has(times.End):
		length, err = k.samples(r, times.End, c)
		length -= from
	case has(times.Start) && has(times.Duration):
		length, err = k.samples(r, times.Duration, c)
	case from == 0:
		return 0, 0, nil
	case !k.isFile(c.Path):
		err = fmt.Errorf("%s: %w", c.Path, fs.ErrNotExist)
	default:
		length, err = k.measure(c)
		k.noteEnd(c, from)
		length -= from
	}
	if err != nil {
		return 0, 0, err
	}
	if length <= 0 {
		return 0, 0, errors.New("the clip does not end after it starts")
	}
	k.noteEnd(c, from+length)
	return from, length, nil
}

// withImpliedUnit reads the unit of a start and an end off the duration, as
// in SpeechBrain's tables, which count samples beside a duration in seconds.
func withImpliedUnit(r *table.Reader, times table.Times) table.Times {
	start, errStart := strconv.Atoi(r.Get(times.Start.Name))
	end, errEnd := strconv.Atoi(r.Get(times.End.Name))
	if errStart != nil || errEnd != nil || times.Start.Unit != table.Unstated || times.End.Unit != table.Unstated {
		return times
	}
	seconds, err := times.Duration.Seconds(r.Get(times.Duration.Name), audio.SampleRate)
	if err != nil || seconds == 0 {
		return times
	}
	const lowestRate = 7900 // 8 kHz, less the rounding of a duration
	unit := table.Unstated
	if perSecond := float64(end-start) / seconds; perSecond >= lowestRate {
		unit = table.Sample
	} else if math.Abs(perSecond-1000) < 10 {
		unit = table.Millisecond
	}
	times.Start.Unit = unit
	times.End.Unit = unit
	return times
}

// samples reads a cell as a number of samples at [audio.SampleRate].
func (k *cutter) samples(r *table.Reader, column table.TimeColumn, c Clip) (int64, error) {
	cell := r.Get(column.Name)
	if column.Unit == table.Sample && k.rateOf != c.Path {
		dec, err := k.d.Open(c)
		if err != nil {
			return 0, fmt.Errorf("%s: %w", c.Path, err)
		}
		k.rateOf = c.Path
		k.rate = float64(dec.FileRate())
		_ = dec.Close() // it was only read
	}
	n, err := strconv.ParseFloat(cell, 64)
	k.fractions = k.fractions || column.Unit != table.Unstated || err != nil || n != math.Trunc(n)
	seconds, err := column.Seconds(cell, k.rate)
	return toSamples(seconds), err
}

func (k *cutter) noteEnd(c Clip, end int64) {
	if _, latest := k.latest.Part(); end > latest {
		k.latest = Clip{Path: c.Path, Details: &Details{Length: end}}
	}
}

// checkUnit refuses whole numbers that lie so far past a file's end that they cannot be seconds.
func (k *cutter) checkUnit(name string) error {
	_, end := k.latest.Part()
	if end == 0 || k.fractions || !k.isFile(k.latest.Path) {
		return nil
	}
	length, err := k.measure(Clip{Path: k.latest.Path})
	if err != nil || end < 20*max(length, audio.SampleRate/2) {
		return nil //nolint:nilerr // a file that cannot be read is reported when it is decoded
	}
	return fmt.Errorf("%s gives a time of %.0f in %s, which lasts %.2f s: if its times are not seconds, put the unit in the headings, as in start_ms or start_sample",
		k.shown(name), audio.Seconds(end), k.latest.Path, audio.Seconds(length))
}

var startLike = regexp.MustCompile(`start|begin|onset|min|t[01]`)

// numeric lists the columns of numbers whose headings say nothing.
func (s *survey) numeric() []*column {
	return slices.DeleteFunc(slices.Clone(s.columns), func(c *column) bool {
		return c.heading != unknownHeading || len(c.numbers) < min(s.rows, sampleNumbers)
	})
}

// rises reports whether each start comes before its end.
func rises(starts, ends []float64) bool {
	return slices.EqualFunc(starts, ends, func(start, end float64) bool { return start < end })
}

// risingPair names two columns that may be a start and an end, in a table with no known times.
func (s *survey) risingPair() []string {
	if s.timed {
		return nil
	}
	columns := s.numeric()
	for _, start := range columns {
		for _, end := range columns {
			if rises(start.numbers, end.numbers) && (s.repeats || start.hasFractions() && end.hasFractions()) {
				return []string{start.name, end.name}
			}
		}
	}
	return nil
}

// unreadEnd returns the column that is likeliest to end the clips of a table that only starts them, or nil.
func (s *survey) unreadEnd() *column {
	columns := s.numeric()
	if s.starts == nil || len(columns) == 0 {
		return nil
	}
	return columns[max(0, slices.IndexFunc(columns, (*column).hasFractions))]
}

// checkTimes speaks up about columns that hold times and are not read.
func (f *finder) checkTimes(name string, s *survey) error {
	unread := s.unreadTimes
	plainly := len(s.unreadTimes) > 1 && !s.timed && slices.ContainsFunc(s.unreadTimes, startLike.MatchString)
	if pair := s.risingPair(); pair != nil && !plainly {
		unread = pair
		plainly = s.repeats
	}
	end := s.unreadEnd()
	switch {
	case end != nil && end.hasFractions() && rises(s.starts, end.numbers):
		return fmt.Errorf("%s has a start and no end, and column %s looks like one: call it end or duration, or else remove it", f.shown(name), end.name)
	case end != nil:
		f.warn("The clips of %s run to the end of their files. If column %s ends them, call it end or duration.", f.shown(name), end.name)
	case plainly:
		return fmt.Errorf("%s: columns %s and %s hold times that are not understood: call them start and end if they place a clip in its file in seconds, or else rename them",
			f.shown(name), unread[0], unread[1])
	case len(unread) > 0:
		f.warn("Column %s of %s does not cut the clips. If it places a clip in its file, call it start or end.", unread[0], f.shown(name))
	}
	return nil
}
