package capture

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/decode"
)

// The folders of an export.
const (
	Positive = "positive"
	Negative = "negative"
)

// Trainers want a positive to end with its word, and take two seconds at most.
const beforeMark, afterMark = 1.75, 0.25

// Clip decodes an event's clip.
func (f Folder) Clip(file string) ([]int16, error) {
	opened, err := f.Open(file)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	d, err := decode.New(opened)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.path(file), err)
	}
	defer d.Close()
	return audio.Append(nil, d, largestClip)
}

// Export writes the clips that are labelled as the word, and as not the word, into two
// folders under dir. That must be new or empty, so that no clip stays under a label it has lost.
func (f Folder) Export(dir string) (counts map[string]int, err error) {
	c, err := f.Read()
	if err != nil {
		return nil, err
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return nil, fmt.Errorf("%s is not empty: export into a new folder", dir)
	}
	counts = map[string]int{}
	for _, e := range c.Events {
		folder := map[Label]string{Word: Positive, NotWord: Negative}[e.Label]
		if folder == "" || !e.HasClip {
			continue
		}
		clip, err := f.Clip(e.File)
		if err != nil {
			return nil, err
		}
		if err := os.MkdirAll(filepath.Join(dir, folder), 0o700); err != nil {
			return nil, err
		}
		if err := audio.SaveWAV(filepath.Join(dir, folder, e.File), e.forTraining(clip), private); err != nil {
			return nil, err
		}
		counts[folder]++
	}
	if len(counts) == 0 {
		return nil, fmt.Errorf("no clip in %s is labelled as the word or as not the word: label some in \"piwwbench review\"", f)
	}
	return counts, nil
}

// forTraining cuts a clip to its own part, and a positive to its word, where a detection says when that was.
func (e *Event) forTraining(clip []int16) []int16 {
	part := *cmp.Or(e.Own, &Part{To: audio.Seconds(int64(len(clip)))})
	if e.Label == Word && !e.isCloseCall() {
		part.From = max(part.From, e.MarkIn(clip)-beforeMark)
		part.To = min(part.To, e.MarkIn(clip)+afterMark)
	}
	at := func(seconds float64) int {
		return int(min(max(math.Round(seconds*audio.SampleRate), 0), float64(len(clip))))
	}
	return clip[at(part.From):at(max(part.From, part.To))]
}

// MarkIn is the detection's place in the event's clip, in seconds.
func (e *Event) MarkIn(clip []int16) float64 {
	if e.Mark > 0 {
		return e.Mark
	}
	return audio.Seconds(int64(len(clip)))
}
