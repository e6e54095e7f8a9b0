package store

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"sync"
	"unique"

	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/audio/effect"
	"github.com/piwwbench/piwwbench/metrics/trigger"
)

// A Place is one segment in one condition.
type Place struct {
	Condition string `json:"condition"`
	Segment   int    `json:"segment"`
}

// PlaceOf returns where a segment in a condition is stored, in a corpus that starts with so many keyword segments.
// Conditions that differ only in their keywords share the places of all other segments.
func PlaceOf(condition string, segment, keywordSegments int) Place {
	if segment >= keywordSegments {
		condition = effect.Condition(condition).OutsideKeywords().String()
	}
	return Place{condition, segment}
}

// By returns the pass of an engine, given by its id, over the place.
func (at Place) By(engine string, setting float64) Pass { return Pass{at, engine, setting} }

// A Pass is one engine at one setting over one place.
type Pass struct {
	Place
	Engine  string  `json:"engine,omitempty"`
	Setting float64 `json:"setting,omitempty"`
}

// A Record is a line of the journal: a place's labels, or the firings of a pass.
type Record struct {
	Pass
	Labels *corpus.Labels `json:"labels,omitempty"`
	// Void forgets the labels and firings that earlier lines gave the place, whose audio has changed.
	Void bool `json:"void,omitempty"`
	// Implied marks a pass that was not run. It has no firings, because a more sensitive setting had none.
	Implied bool `json:"implied,omitempty"`
	// Firings are the ends of frames, in samples. Scores go with them for an engine that scores.
	Firings []int64   `json:"firings,omitempty"`
	Scores  []float64 `json:"scores,omitempty"`
	// Outputs stand for both in the file, when they are a network's outputs at every step.
	Outputs *Outputs `json:"outputs,omitempty"`
	// Lags go with a service's firings, and Behind is how late it was at the segment's end. Both are in seconds.
	Lags   []float64 `json:"lags,omitempty"`
	Behind float64   `json:"behind,omitempty"`
}

// Outputs are 8-bit values, of which the first ends at First and the others each Step later.
type Outputs struct {
	First  int64  `json:"first"`
	Step   int64  `json:"step"`
	Values []byte `json:"values"`
}

// Pack turns the firings, which are a step apart and have whole scores up to 255, into outputs. Those take a ninth of the room.
func (r *Record) Pack(step int64) {
	if len(r.Firings) == 0 {
		return
	}
	r.Outputs = &Outputs{First: r.Firings[0], Step: step}
	for _, score := range r.Scores {
		r.Outputs.Values = append(r.Outputs.Values, byte(score))
	}
	r.Firings = nil
	r.Scores = nil
}

// Stream gives the scores for a deployed rule.
func (r *Record) Stream() trigger.Stream {
	if r.Outputs == nil {
		return trigger.Stream{Ends: r.Firings, Scores: r.Scores}
	}
	s := trigger.Stream{Ends: make([]int64, len(r.Outputs.Values)), Scores: make([]float64, len(r.Outputs.Values))}
	for i, v := range r.Outputs.Values {
		s.Ends[i] = r.Outputs.First + int64(i)*r.Outputs.Step
		s.Scores[i] = float64(v)
	}
	return s
}

// intact reports whether a record is of one kind, and has a score for each firing or for none.
func (r *Record) intact() bool {
	aboutPlace := r.Labels != nil || r.Void
	return aboutPlace == (r.Engine == "") && (r.Scores == nil || len(r.Scores) == len(r.Firings))
}

// FiringsAt returns the firings whose score, if they have one, reaches the setting.
func (r *Record) FiringsAt(setting float64) []int64 {
	if r.Scores == nil {
		return r.Firings
	}
	var firings []int64
	for i, score := range r.Scores {
		if score >= setting {
			firings = append(firings, r.Firings[i])
		}
	}
	return firings
}

// LagOf is how long after a firing's frame the answer came.
func (r *Record) LagOf(firing int64) float64 {
	if i, found := slices.BinarySearch(r.Firings, firing); found && i < len(r.Lags) {
		return r.Lags[i]
	}
	return 0
}

// A Journal is a file of JSON lines that only grows. Each line stands alone,
// so one that a power cut tore costs only the work of computing it again.
// Only the lines' positions are in memory. It is safe for concurrent use.
type Journal struct {
	mu   sync.Mutex
	file *os.File
	// size is the file's, and inherited what it was when it was opened.
	size, inherited int64
	// torn is true while the file ends within a line.
	torn bool
	// lines are by place and engine. Labels are under no engine.
	lines   map[Pass][]Line
	engines map[string]bool
}

// A Line is where the journal holds a record.
type Line struct {
	setting        float64
	offset, length int64
	silent         bool
	// Implied is the record's.
	Implied bool
}

// readJournal finds every intact record. A later one replaces an earlier one of the same pass.
// It closes the file if it fails.
func readJournal(file *os.File) (*Journal, error) {
	j := &Journal{file: file, lines: map[Pass][]Line{}, engines: map[string]bool{}}
	lines := bufio.NewReader(io.NewSectionReader(file, 0, math.MaxInt64))
	for {
		text, err := lines.ReadBytes('\n')
		var r Record
		if json.Unmarshal(text, &r) == nil && r.intact() {
			j.note(&r, len(text))
		}
		j.size += int64(len(text))
		if errors.Is(err, io.EOF) {
			j.torn = len(text) > 0
			j.inherited = j.size
			return j, nil
		}
		if err != nil {
			return nil, errors.Join(err, file.Close())
		}
	}
}

func (j *Journal) note(r *Record, length int) {
	p := r.Pass
	if r.Void {
		for engine := range j.engines {
			delete(j.lines, Pass{Place: p.Place, Engine: engine})
		}
		return
	}
	j.engines[p.Engine] = true
	key := Pass{Place: Place{unique.Make(p.Condition).Value(), p.Segment}, Engine: unique.Make(p.Engine).Value()}
	others := slices.DeleteFunc(j.lines[key], func(l Line) bool { return l.setting == p.Setting })
	j.lines[key] = append(others, Line{p.Setting, j.size, int64(length), len(r.Firings) == 0 && r.Outputs == nil, r.Implied})
}

// Append stores records, and returns once they are on the disk.
func (j *Journal) Append(records ...*Record) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	var err error
	for i := 0; i < len(records) && err == nil; i++ {
		err = j.write(records[i])
	}
	if err == nil {
		err = j.file.Sync()
	}
	if err != nil {
		return fmt.Errorf("saving firings: %w", err)
	}
	return nil
}

func (j *Journal) write(r *Record) error {
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	// A torn line would swallow this one.
	text = append(text, '\n')
	if j.torn {
		text = slices.Insert(text, 0, '\n')
	}
	n, err := j.file.Write(text)
	if err == nil {
		j.note(r, n)
	}
	j.size += int64(n)
	j.torn = err != nil
	return err
}

// Find returns the line that holds a pass's firings. For an engine that scores, one at any lower setting holds them too.
func (j *Journal) Find(p Pass, scores bool) (Line, bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, l := range j.lines[Pass{Place: p.Place, Engine: p.Engine}] {
		if l.setting == p.Setting || scores && l.setting < p.Setting {
			return l, true
		}
	}
	return Line{}, false
}

// SilentAt lists the settings at which an engine never fired in a place.
func (j *Journal) SilentAt(at Place, engine string) (settings []float64) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, l := range j.lines[Pass{Place: at, Engine: engine}] {
		if l.silent {
			settings = append(settings, l.setting)
		}
	}
	return settings
}

// Read returns the record on a line.
func (j *Journal) Read(l Line) (*Record, error) {
	text := make([]byte, l.length)
	if _, err := j.file.ReadAt(text, l.offset); err != nil {
		return nil, err
	}
	r := &Record{}
	return r, json.Unmarshal(text, r)
}

// Labels returns nil for a place that has none.
func (j *Journal) Labels(at Place) (*corpus.Labels, error) {
	l, ok := j.Find(Pass{Place: at}, false)
	if !ok {
		return nil, nil
	}
	r, err := j.Read(l)
	if err != nil {
		return nil, err
	}
	return r.Labels, nil
}

// eachLabels visits the labels of every place.
func (j *Journal) eachLabels(visit func(*corpus.Labels)) error {
	for _, at := range j.Places() {
		labels, err := j.Labels(at)
		if err != nil {
			return err
		}
		visit(labels)
	}
	return nil
}

// Places lists the places that have labels, in order.
func (j *Journal) Places() (places []Place) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for p := range j.lines {
		if p.Engine == "" {
			places = append(places, p.Place)
		}
	}
	slices.SortFunc(places, func(a, b Place) int { return cmp.Or(a.Segment-b.Segment, cmp.Compare(a.Condition, b.Condition)) })
	return places
}

// Engines lists the ids that have firings, in order.
func (j *Journal) Engines() []string {
	j.mu.Lock()
	defer j.mu.Unlock()
	ids := map[string]bool{}
	for p := range j.lines {
		ids[p.Engine] = true
	}
	delete(ids, "")
	return slices.Sorted(maps.Keys(ids))
}

// Inherited reports whether a line was there when the journal was opened.
func (j *Journal) Inherited(l Line) bool { return l.offset < j.inherited }

// PassesOver lists the lines with a place's firings.
func (j *Journal) PassesOver(at Place) (lines []Line) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for p, found := range j.lines {
		if p.Place == at && p.Engine != "" {
			lines = append(lines, found...)
		}
	}
	return lines
}

// End is where the next line will be.
func (j *Journal) End() int64 {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.size
}
