// Package score turns a run's stored firings into its figures. It starts no engine and reads no audio.
//
// A [Detector] is an engine at one setting. The trigger rule makes detections of
// its firings, and the labels say which clip each belongs to. That gives the
// [Table]: for each condition and detector, an [Outcome] for each clip. A keyword
// is a hit or a miss, a near miss is accepted or not, and a background clip has a
// number of false alarms.
//
// Every analysis is a function of that table. [Fill] makes a run's curves,
// [Advise] chooses one setting for each engine, [Explain] takes those settings apart, and [Compare] sets two runs against
// each other clip by clip. The table is read a [Page] at a time, so that memory
// does not grow with the background.
package score

import (
	"fmt"
	"iter"

	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/store"
	"github.com/piwwbench/piwwbench/metrics/trigger"
)

// A Detector is one engine at one setting, as the journal knows it.
type Detector struct {
	ID string
	// Scores is true when a pass at any lower setting holds its firings too.
	Scores  bool
	Setting float64
	// Rule is nil for piwwbench's own.
	Rule *trigger.Deployed
	// StoppedAt, unless it is 0, is the first background segment that it is not scored on.
	StoppedAt int
	// NotStarted is true for one that is scored on no background at all.
	NotStarted bool
}

// deaf is a detector that needs no firings and never wakes, for reading the clips alone.
var deaf Detector

// A Scanner gives the table of outcomes, as [Table] does.
type Scanner interface {
	Scan(condition string, detectors []Detector, visit func(detector int, p *Page)) error
}

// DetectorAt returns the detector that gave a setting of a curve.
func DetectorAt(r *metrics.Results, c metrics.Curve, setting float64) Detector {
	e := r.EngineOf(c.Engine)
	p, started := c.PointAt(setting)
	return Detector{ID: e.ID, Scores: e.Scores, Rule: e.Rule, Setting: setting, StoppedAt: p.StoppedAt, NotStarted: !started}
}

// A Table is the outcomes of some segments, which it computes from the journal as they are read.
type Table struct {
	Journal  *store.Journal
	Segments iter.Seq[int]
	// TailSeconds is the time after an utterance in which a detection still counts.
	TailSeconds float64
	// KeywordSegments is the corpus's number of them.
	KeywordSegments int
}

// NewTable returns the table of a whole run.
func NewTable(r *metrics.Results, j *store.Journal) Table {
	return Table{Journal: j, Segments: r.Segments(), TailSeconds: r.Options.TailSeconds, KeywordSegments: r.Corpus.KeywordSegments}
}

// Scan visits a condition's pages, segment by segment, and for each the detectors in order. A page is valid only during its visit.
func (t Table) Scan(condition string, detectors []Detector, visit func(detector int, p *Page)) error {
	for segment := range t.Segments {
		if err := t.scanPlace(store.PlaceOf(condition, segment, t.KeywordSegments), detectors, visit); err != nil {
			return err
		}
	}
	return nil
}

func (t Table) scanPlace(at store.Place, detectors []Detector, visit func(int, *Page)) error {
	labels, err := t.Journal.Labels(at)
	if err != nil {
		return err
	}
	var page *Page
	var hasUtterances bool
	if labels != nil {
		page = newPage(at.Segment, labels, t.TailSeconds)
		hasUtterances = len(labels.Keywords)+len(labels.Negatives) > 0
	}
	model := lastPass{journal: t.Journal}
	voice := lastPass{journal: t.Journal}
	for i, d := range detectors {
		if d == deaf {
			if page != nil {
				page.fill(nil, &store.Record{})
				visit(i, page)
			}
			continue
		}
		if stopped := d.NotStarted || d.StoppedAt > 0 && at.Segment >= d.StoppedAt; stopped && !hasUtterances {
			continue
		}
		if err := model.read(at.By(d.ID, d.Setting), d.Scores, page != nil); err != nil {
			return err
		}
		if d.Rule == nil {
			page.fill(metrics.Detections(model.FiringsAt(d.Setting)), model.Record)
			visit(i, page)
			continue
		}
		if v := d.Rule.Voice; v != nil {
			if err := voice.read(at.By(v.ID, v.Threshold), true, true); err != nil {
				return err
			}
		}
		page.fill(d.Rule.Detections(d.Setting, model.stream, voice.stream), model.Record)
		visit(i, page)
	}
	return nil
}

// A lastPass is read once for all the settings and knobs that share it.
type lastPass struct {
	*store.Record
	stream  trigger.Stream
	journal *store.Journal
	line    store.Line
}

func (l *lastPass) read(p store.Pass, scores, labelled bool) (err error) {
	line, ok := l.journal.Find(p, scores)
	if !ok || !labelled {
		return fmt.Errorf("%s lacks segment %d (%s) of %s at setting %g: run bench again to compute the rest", store.JournalFile, p.Segment+1, p.Condition, p.Engine, p.Setting)
	}
	if line == l.line {
		return nil
	}
	if l.Record, err = l.journal.Read(line); err != nil {
		return err
	}
	l.line = line
	l.stream = l.Stream()
	return nil
}
