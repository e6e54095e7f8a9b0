package bench

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"sync"
	"syscall"
	"unique"

	"github.com/piwwbench/piwwbench/audio/corpus"
)

// A place is one segment in one condition.
type place struct {
	Condition string `json:"condition"`
	Segment   int    `json:"segment"`
}

// A pass is one engine at one setting over one place.
type pass struct {
	place
	Engine  string  `json:"engine,omitempty"`
	Setting float64 `json:"setting,omitempty"`
}

// A record is a line of the journal: a place's labels, or the firings of a pass.
type record struct {
	pass
	Labels *corpus.Labels `json:"labels,omitempty"`
	// Void forgets the labels and firings that earlier lines gave the place, whose audio has changed.
	Void bool `json:"void,omitempty"`
	// Firings are the ends of frames, in samples. Scores go with them for an engine that scores.
	Firings []int64   `json:"firings,omitempty"`
	Scores  []float64 `json:"scores,omitempty"`
	// Lags go with a service's firings, and Behind is how late it was at the segment's end. Both are in seconds.
	Lags   []float64 `json:"lags,omitempty"`
	Behind float64   `json:"behind,omitempty"`
}

// firingsAt returns the firings whose score, if they have one, reaches the setting.
func (r *record) firingsAt(setting float64) []int64 {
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

// lagOf is how long after a firing's frame the answer came.
func (r *record) lagOf(firing int64) float64 {
	if i, found := slices.BinarySearch(r.Firings, firing); found && i < len(r.Lags) {
		return r.Lags[i]
	}
	return 0
}

// A journal is a file of JSON lines that only grows. Each line stands alone,
// so one that a power cut tore costs only the work of computing it again.
// Only the lines' positions are in memory. It is safe for concurrent use.
type journal struct {
	mu   sync.Mutex
	file *os.File
	// size is the file's, and inherited what it was when it was opened.
	size, inherited int64
	// torn is true while the file ends within a line.
	torn bool
	// lines are by place and engine. Labels are under no engine.
	lines   map[pass][]line
	engines map[string]bool
}

type line struct {
	setting        float64
	offset, length int64
}

// readJournal finds every intact record. A later one replaces an earlier one of the same pass.
func readJournal(file *os.File) (*journal, error) {
	j := &journal{file: file, lines: map[pass][]line{}, engines: map[string]bool{}}
	lines := bufio.NewReader(io.NewSectionReader(file, 0, math.MaxInt64))
	for {
		text, err := lines.ReadBytes('\n')
		var r record
		if json.Unmarshal(text, &r) == nil && (r.Scores == nil || len(r.Scores) == len(r.Firings)) && (r.Engine == "") == (r.Labels != nil || r.Void) {
			j.note(&r, len(text))
		}
		j.size += int64(len(text))
		if errors.Is(err, io.EOF) {
			j.torn, j.inherited = len(text) > 0, j.size
			return j, nil
		}
		if err != nil {
			return nil, err
		}
	}
}

func (j *journal) note(r *record, length int) {
	p := r.pass
	if r.Void {
		for engine := range j.engines {
			delete(j.lines, pass{place: p.place, Engine: engine})
		}
		return
	}
	j.engines[p.Engine] = true
	key := pass{place: place{unique.Make(p.Condition).Value(), p.Segment}, Engine: unique.Make(p.Engine).Value()}
	others := slices.DeleteFunc(j.lines[key], func(l line) bool { return l.setting == p.Setting })
	j.lines[key] = append(others, line{p.Setting, j.size, int64(length)})
}

func (j *journal) append(records ...*record) error {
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

func (j *journal) write(r *record) error {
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
	j.size, j.torn = j.size+int64(n), err != nil
	return err
}

// find returns the line that holds a pass's firings. For an engine that scores, one at any lower setting holds them too.
func (j *journal) find(p pass, scores bool) (line, bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, l := range j.lines[pass{place: p.place, Engine: p.Engine}] {
		if l.setting == p.Setting || scores && l.setting < p.Setting {
			return l, true
		}
	}
	return line{}, false
}

func (j *journal) read(l line) (*record, error) {
	text, r := make([]byte, l.length), &record{}
	if _, err := j.file.ReadAt(text, l.offset); err != nil {
		return nil, err
	}
	return r, json.Unmarshal(text, r)
}

// labels returns nil for a place that has none.
func (j *journal) labels(at place) (*corpus.Labels, error) {
	l, ok := j.find(pass{place: at}, false)
	if !ok {
		return nil, nil
	}
	r, err := j.read(l)
	if err != nil {
		return nil, err
	}
	return r.Labels, nil
}

// eachLabels visits the labels of every place.
func (j *journal) eachLabels(visit func(*corpus.Labels)) error {
	places, _ := j.list()
	for _, at := range places {
		labels, err := j.labels(at)
		if err != nil {
			return err
		}
		visit(labels)
	}
	return nil
}

// list returns the places that have labels, in order, and whether any has firings.
func (j *journal) list() (places []place, firings bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for p := range j.lines {
		if p.Engine == "" {
			places = append(places, p.place)
		} else {
			firings = true
		}
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Or(a.Segment-b.Segment, cmp.Compare(a.Condition, b.Condition)) })
	return places, firings
}

// resumable adds to the error for a full disk what to do about it.
func resumable(err error) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return fmt.Errorf("%w\nThe disk is full. Make room, and the same command goes on where this one stopped", err)
	}
	return err
}
