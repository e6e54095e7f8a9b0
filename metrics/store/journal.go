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
)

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
