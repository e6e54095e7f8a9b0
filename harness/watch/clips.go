package watch

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/piwwbench/piwwbench/audio"
)

const (
	clipLength = 3 * audio.SampleRate
	// clipName is the layout of a clip's name, which sorts by time.
	clipName = "20060102T150405Z.wav"
	// largestClip is in bytes, with room for the header.
	largestClip = 2*clipLength + 1024
)

// Clips saves the seconds of audio that led to the latest detections. It is the
// only thing that ever stores what a microphone heard.
type Clips struct {
	dir  string
	keep int
	due  chan clip

	mu     sync.Mutex
	recent []int16
	saved  time.Time
}

type clip struct {
	at      time.Time
	samples []int16
}

// NewClips keeps the newest clips in dir. Other files there are neither counted nor touched.
func NewClips(dir string, keep int) *Clips {
	return &Clips{dir: dir, keep: keep, due: make(chan clip, 4)}
}

// Hear takes the watch's audio.
func (c *Clips) Hear(samples []int16) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.recent = append(c.recent, samples...)
	c.recent = c.recent[:copy(c.recent, c.recent[max(0, len(c.recent)-clipLength):])]
}

// Detect asks for a clip, and never waits for the disk. Engines that hear the same word share one.
func (c *Clips) Detect(at time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if at.Sub(c.saved) < time.Second {
		return
	}
	select {
	case c.due <- clip{at, slices.Clone(c.recent)}:
		c.saved = at
	default:
	}
}

// Run writes clips until ctx ends.
func (c *Clips) Run(ctx context.Context, log *slog.Logger) {
	for {
		select {
		case <-ctx.Done():
			return
		case next := <-c.due:
			if err := c.write(next); err != nil {
				log.Error("cannot save a detection's audio", "reason", err)
			}
		}
	}
}

func (c *Clips) write(next clip) error {
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(c.dir)
	if err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { return !isClip(e) })
	f, err := os.OpenFile(filepath.Join(c.dir, next.at.UTC().Format(clipName)), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	for _, old := range entries[:max(0, len(entries)+1-c.keep)] {
		_ = os.Remove(filepath.Join(c.dir, old.Name()))
	}
	return errors.Join(audio.WriteWAV(f, audio.FromSamples(next.samples)), f.Close())
}

// isClip reports whether a file has the name and the size of one that write made.
func isClip(e os.DirEntry) bool {
	// Parse also takes fractions of a second, which write does not give.
	at, err := time.Parse(clipName, e.Name())
	if err != nil || at.Format(clipName) != e.Name() {
		return false
	}
	info, err := e.Info()
	return err == nil && info.Mode().IsRegular() && info.Size() <= largestClip
}
