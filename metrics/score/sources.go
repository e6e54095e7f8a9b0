package score

import (
	"cmp"
	"hash/fnv"
	"regexp"
	"strconv"
	"strings"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/metrics/stats"
)

// A source is a background clip's speaker, or else its recording. It is a hash, since there may be millions.
type source uint64

// partOfFile ends the name of a clip that is a part of a recording.
var partOfFile = regexp.MustCompile(` from [\d.]+ s$`)

func sourceOf(o *Outcome) source {
	name := cmp.Or(o.Speaker, o.File)
	if o.Speaker == "" && strings.HasSuffix(name, " s") {
		name = partOfFile.ReplaceAllString(name, "")
	}
	h := fnv.New64a()
	_, _ = h.Write([]byte(strconv.Itoa(o.Dataset) + " " + name))
	return source(h.Sum64())
}

// A Spread says how likely two independent false alarms are to fall in one source, and in one row of the table.
// Rows are counted too because a background of one long recording has one source, and may still have bursts.
type Spread struct{ sources, rows float64 }

// SpreadOf reads the background of any condition.
func SpreadOf(outcomes Scanner, condition string) (Spread, error) {
	var s Spread
	var total float64
	lengths := map[source]float64{}
	err := outcomes.Scan(condition, []Detector{deaf}, func(_ int, p *Page) {
		for o := range p.Of(dataset.Background) {
			length := float64(o.Samples)
			from := sourceOf(o)
			s.sources += length * (2*lengths[from] + length)
			s.rows += length * length
			lengths[from] += length
			total += length
		}
	})
	return Spread{s.sources / (total * total), s.rows / (total * total)}, err
}

// Clusters counts how one detector's false alarms come together. The zero value is ready.
type Clusters struct {
	count                 int
	bySource              map[source]int
	sourcePairs, rowPairs float64
}

// Count adds a page's false alarms.
func (c *Clusters) Count(p *Page) {
	for o := range p.Of(dataset.Background) {
		n := len(o.Detections)
		if n == 0 {
			continue
		}
		if c.bySource == nil {
			c.bySource = map[source]int{}
		}
		from := sourceOf(o)
		c.count += n
		c.rowPairs += float64(n) * float64(n-1)
		c.sourcePairs += float64(n) * float64(2*c.bySource[from]+n-1)
		c.bySource[from] += n
	}
}

// Dispersion is that of [stats.Alarms], once the whole background has been counted.
func (c *Clusters) Dispersion(s Spread) float64 {
	return max(stats.Dispersion(c.count, c.sourcePairs, s.sources), stats.Dispersion(c.count, c.rowPairs, s.rows))
}

// speakers groups the keywords by who said them. A clip with no speaker is a group of its own.
type speakers struct {
	// of gives each keyword's group, and clips each group's size.
	of    []int
	clips []float64
}

// speakersOf takes the clips of a single speaker as independent: the figures are then for that voice.
func speakersOf(outcomes Scanner, condition string) (speakers, error) {
	var names []string
	distinct := map[string]bool{}
	err := outcomes.Scan(condition, []Detector{deaf}, func(_ int, p *Page) {
		for o := range p.Of(dataset.Positives) {
			names = append(names, o.Speaker)
			distinct[o.Speaker] = true
		}
	})
	var s speakers
	groups := map[string]int{}
	for _, name := range names {
		group, known := groups[name]
		if !known || name == "" || len(distinct) == 1 {
			group = len(s.clips)
			groups[name] = group
			s.clips = append(s.clips, 0)
		}
		s.of = append(s.of, group)
		s.clips[group]++
	}
	return s, err
}
