package record

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/plain"
)

const takeName = "take-%04d.wav"

// A folder holds takes and their manifest. It is locked until it is closed.
type folder struct {
	dir  string
	lock disk.Lock
}

func openFolder(dir string) (*folder, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, fmt.Errorf("%w: name another folder with --out", err)
	}
	if err := unix.Access(dir, unix.W_OK); err != nil {
		return nil, fmt.Errorf("%s: %w: name another folder with --out", dir, err)
	}
	lock, err := disk.TryLock(dir)
	if errors.Is(err, disk.ErrLocked) {
		return nil, fmt.Errorf("another \"data record\" is at work in %s", dir)
	}
	if err != nil {
		return nil, err
	}
	return &folder{dir, lock}, nil
}

// read is called for every take, so that an edit made meanwhile is kept.
func (f *folder) read() (m *manifest, files []string, err error) {
	entries, err := os.ReadDir(f.dir)
	if err != nil {
		return nil, nil, err
	}
	for _, e := range entries {
		files = append(files, e.Name())
	}
	m, err = readManifest(filepath.Join(f.dir, manifestName))
	return m, files, err
}

// survey refuses a folder of another word, whose takes would count as misses.
// It returns the recordings that the manifest leaves out.
func (f *folder) survey(keyword string) (unlisted []string, err error) {
	m, files, err := f.read()
	if err != nil {
		return nil, err
	}
	texts := m.cells("text")
	if len(texts) > 0 && !slices.ContainsFunc(texts, func(t string) bool { return strings.EqualFold(t, plain.Cell(keyword)) }) {
		return nil, fmt.Errorf("%s holds takes of %q: give %q a folder of its own", f.dir, texts[0], keyword)
	}
	listed := m.cells("path")
	for _, name := range files {
		isAudio := slices.Contains([]string{".wav", ".flac", ".mp3", ".ogg", ".opus", ".m4a"}, strings.ToLower(filepath.Ext(name)))
		if isAudio && name[0] != '.' && !slices.Contains(listed, name) {
			unlisted = append(unlisted, name)
		}
	}
	return unlisted, nil
}

// add saves a take under a number that neither a file nor a row has.
func (f *folder) add(samples []int16, cells []Column) (name string, err error) {
	m, files, err := f.read()
	if err != nil {
		return "", err
	}
	var last int64
	for _, used := range append(files, m.cells("path")...) {
		var n int64
		if _, err := fmt.Sscanf(strings.ToLower(used), "take-%18d", &n); err == nil {
			last = max(last, n)
		}
	}
	name = fmt.Sprintf(takeName, last+1)
	if err := f.write(name, samples); err != nil {
		return "", err
	}
	m.add(append([]Column{{"path", name}}, cells...))
	if err := f.writeManifest(m); err != nil {
		return "", errors.Join(err, os.Remove(filepath.Join(f.dir, name)))
	}
	return name, nil
}

// writeManifest replaces the file that was read, and not a link to it.
func (f *folder) writeManifest(m *manifest) error {
	path := filepath.Join(f.dir, manifestName)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return renameio.WriteFile(path, m.bytes(), 0o644, renameio.WithTempDir(filepath.Dir(path)))
}

func (f *folder) write(name string, samples []int16) error {
	return audio.SaveWAV(filepath.Join(f.dir, name), samples, 0o644)
}
