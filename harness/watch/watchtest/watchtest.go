// Package watchtest is the set-up that the tests of the watch, the jobs and the appliance share.
package watchtest

import (
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/enginetest"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

// Main is the body of a TestMain. It registers the engine "fake".
func Main(m *testing.M) {
	engines.Register(enginetest.Fake("fake"))
	worker.Main()
	m.Run()
}

// A Log can be read while it is written.
type Log struct {
	mu   sync.Mutex
	text strings.Builder
}

// Logger writes to the log.
func (l *Log) Logger() *slog.Logger { return slog.New(slog.NewTextHandler(l, nil)) }

func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *Log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

// Count is how often a text has been logged.
func (l *Log) Count(text string) int { return strings.Count(l.String(), text) }

// WriteWAV makes a file, and the folders above it.
func WriteWAV(t testing.TB, path string, samples []int16) {
	t.Helper()
	must.OK(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must.OK(t, audio.SaveWAV(path, samples, 0o644))
}

// Recordings makes a folder with word.wav, which the fake detects at settings up to 0.6, and room.wav, which it never does.
func Recordings(t testing.TB) (dir string) {
	dir = t.TempDir()
	WriteWAV(t, filepath.Join(dir, "word.wav"), slices.Repeat([]int16{20000, -20000}, audio.SampleRate/20))
	WriteWAV(t, filepath.Join(dir, "room.wav"), slices.Repeat([]int16{100, -100}, audio.SampleRate))
	return dir
}

// Corpus is the keys of a benchmark on Recordings, which costs a fraction of one on the sample.
const Corpus = "keyword: alexa, positives: word.wav, background: room.wav"
