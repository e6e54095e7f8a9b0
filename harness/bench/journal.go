package bench

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"sync"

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
	// Firings are the ends of frames, in samples. Scores go with them for an engine that scores.
	Firings []int64   `json:"firings,omitempty"`
	Scores  []float64 `json:"scores,omitempty"`
}

// A journal is a file of JSON lines that only grows. Each line stands alone,
// so one that a power cut tore costs only the work of computing it again.
type journal struct {
	mu   sync.Mutex
	file *os.File
}

func (j *journal) append(r record) error {
	line, err := json.Marshal(r)
	if err != nil {
		return err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if _, err = j.file.Write(append(line, '\n')); err == nil {
		err = j.file.Sync()
	}
	if err != nil {
		return fmt.Errorf("saving firings: %w", err)
	}
	return nil
}

// endLine keeps a torn last line from swallowing the next record.
func (j *journal) endLine() error {
	size, err := j.file.Seek(0, io.SeekEnd)
	if err != nil || size == 0 {
		return err
	}
	last := make([]byte, 1)
	if _, err := j.file.ReadAt(last, size-1); err != nil || last[0] == '\n' {
		return err
	}
	_, err = j.file.WriteString("\n")
	return err
}

// scan visits every intact record in the order written.
func (j *journal) scan(visit func(*record)) error {
	lines := bufio.NewReader(io.NewSectionReader(j.file, 0, math.MaxInt64))
	for {
		line, err := lines.ReadBytes('\n')
		var r record
		if json.Unmarshal(line, &r) == nil && (r.Scores == nil || len(r.Scores) == len(r.Firings)) {
			visit(&r)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}
