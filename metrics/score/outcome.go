package score

import (
	"cmp"
	"iter"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/store"
)

// An Outcome is a row of the table: what one detector made of one clip. A
// background file that runs over several segments has a row in each.
type Outcome struct {
	// Role is that of positives, negatives or background.
	Role dataset.Role
	File string
	// Speaker is empty when the dataset does not say.
	Speaker string
	// Dataset is a background clip's place among the background datasets, from 1.
	Dataset int
	// Scene names the noise under a keyword. Columns are what a table says of a keyword or a near miss.
	Scene   string
	Columns map[string]string
	// Clarity is the C50 of the room that a keyword or a near miss was played in, if any.
	Clarity *float64

	// Start is where in the segment the clip lies, and WordEnd where a keyword ends, or 0.
	Start, WordEnd int64
	// Samples is the clip's length, without an utterance's tail and the background's digital silence.
	Samples int64
	// Detections make a keyword a hit and a near miss accepted. In the background each is a false alarm.
	Detections []Detection
}

// Woke reports whether the clip has a detection.
func (o *Outcome) Woke() bool { return len(o.Detections) > 0 }

// A Detection is a moment at which a clip woke a detector.
type Detection struct {
	// At counts samples from the start of the segment, and InFile from that of the clip's file.
	At, InFile int64
	// Lag is how many seconds later a service answered.
	Lag float64
}

// A Page is the part of the table for one detector and one segment.
type Page struct {
	Outcomes []Outcome
	// Segment is the number of the segment, Samples its length, and Hash identifies its audio.
	Segment int
	Samples int64
	Hash    string
	// Behind is how many seconds late a service was at the segment's end.
	Behind float64

	windows []window
}

// A window is a span whose detections go to one row.
type window struct {
	metrics.Window
	offset int64
	row    int
}

// newPage lays out a segment's rows, with no detections yet.
func newPage(segment int, labels *corpus.Labels, tailSeconds float64) *Page {
	p := &Page{Segment: segment, Samples: labels.Samples, Hash: labels.Hash}
	tail := int64(tailSeconds * audio.SampleRate)
	addUtterances := func(role dataset.Role, spans []corpus.Span) {
		for i, s := range spans {
			p.Outcomes = append(p.Outcomes, Outcome{
				// Stored labels may name the speaker in a column only.
				Role: role, File: s.File, Speaker: cmp.Or(s.Speaker, labels.Columns[i]["speaker"]),
				Scene: labels.Scenes[i], Columns: labels.Columns[i], Clarity: s.Clarity,
				Start: s.Start, WordEnd: s.WordEnd, Samples: s.End - s.Start - tail,
			})
			p.addWindow(s)
		}
	}
	addUtterances(dataset.Positives, labels.Keywords)
	addUtterances(dataset.Negatives, labels.Negatives)
	for i, s := range labels.Background {
		goesOn := i > 0 && s.Offset > 0 && s.File == labels.Background[i-1].File && s.Dataset == labels.Background[i-1].Dataset
		if !goesOn {
			p.Outcomes = append(p.Outcomes, Outcome{Role: dataset.Background, File: s.File, Speaker: s.Speaker, Dataset: s.Dataset, Start: s.Start})
		}
		p.Outcomes[len(p.Outcomes)-1].Samples += s.Heard()
		p.addWindow(s)
	}
	return p
}

// addWindow gives a span to the last row.
func (p *Page) addWindow(s corpus.Span) {
	p.windows = append(p.windows, window{metrics.Window{Start: s.Start, End: s.End}, s.Offset, len(p.Outcomes) - 1})
}

// fill puts a pass's ascending detections in the place of those that the page has.
func (p *Page) fill(detections []int64, pass *store.Record) {
	p.Behind = pass.Behind
	for i := range p.Outcomes {
		p.Outcomes[i].Detections = nil
	}
	for _, w := range p.windows {
		o := &p.Outcomes[w.row]
		for _, at := range w.Within(detections) {
			o.Detections = append(o.Detections, Detection{At: at, InFile: w.offset + at - w.Start, Lag: pass.LagOf(at)})
		}
	}
}

// Of yields the rows of one role.
func (p *Page) Of(role dataset.Role) iter.Seq[*Outcome] {
	return func(yield func(*Outcome) bool) {
		for i := range p.Outcomes {
			if o := &p.Outcomes[i]; o.Role == role && !yield(o) {
				return
			}
		}
	}
}
