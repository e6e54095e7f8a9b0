package capture

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/piwwbench/piwwbench/internal/disk"
)

// private is the mode of every file, since this is audio from someone's home.
const private = 0o600

// A Folder is the path of a folder of captures.
type Folder string

// ErrGone is the error for a change to a clip that the folder does not have.
var ErrGone = errors.New("the clip is gone: it was deleted, or pruned to make room")

func (f Folder) path(name string) string { return filepath.Join(string(f), name) }

// Read gives what the folder says now.
func (f Folder) Read() (*Contents, error) {
	c, err := Read(os.DirFS(string(f)), ".")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f, err)
	}
	return c, nil
}

// Version changes whenever what the folder says does. It is far cheaper than reading that, which takes thousands of lines.
func (f Folder) Version() (version string) {
	for _, path := range []string{string(f), f.path(Manifest)} {
		if info, err := os.Stat(path); err == nil {
			version += fmt.Sprintf("%x.%x.", info.ModTime().UnixNano(), info.Size())
		}
	}
	return version
}

// Open opens a clip, and follows no link out of the folder.
func (f Folder) Open(file string) (*os.File, error) {
	if _, isClip := TimeOf(file); !isClip {
		return nil, ErrGone
	}
	return os.OpenInRoot(string(f), file)
}

// locked gives the contents to a function that no other process interferes with.
func (f Folder) locked(use func(*Contents) error) error {
	lock, err := disk.AwaitLock(string(f))
	if err != nil {
		return err
	}
	defer lock.Close()
	c, err := f.Read()
	if err != nil {
		return err
	}
	return use(c)
}

// SetLabel returns once the label is on the disk.
func (f Folder) SetLabel(file string, label Label) error {
	if err := label.Check(); err != nil {
		return err
	}
	return f.locked(func(c *Contents) error {
		if e := c.Event(file); e == nil || !e.HasClip {
			return ErrGone
		}
		return f.append(line{Change: &change{File: file, Label: label}})
	})
}

// Delete removes a clip for good.
func (f Folder) Delete(file string) error {
	return f.locked(func(c *Contents) error {
		if c.Event(file) == nil {
			return ErrGone
		}
		// The clip goes first, because that also works on a full disk.
		if err := f.remove(file); err != nil {
			return err
		}
		return f.append(line{Change: &change{File: file, Deleted: true}})
	})
}

func (f Folder) remove(file string) error {
	if err := os.Remove(f.path(file)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// append needs the lock, and returns once the lines are on the disk.
func (f Folder) append(lines ...line) error {
	text, err := encode(lines...)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(f.path(Manifest), os.O_RDWR|os.O_CREATE|os.O_APPEND|syscall.O_NOFOLLOW, private)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	last := []byte{'\n'}
	if info.Size() == 0 {
		err = f.settle(file)
	} else {
		_, err = file.ReadAt(last, info.Size()-1)
	}
	if err != nil {
		return err
	}
	// A line that a power cut tore would swallow the next.
	if last[0] != '\n' {
		text = slices.Insert(text, 0, '\n')
	}
	if _, err := file.Write(text); err != nil {
		return err
	}
	return file.Sync()
}

// settle makes a new manifest's name last. It also gives the file to the folder's owner, whom a review under sudo would shut out.
func (f Folder) settle(manifest *os.File) error {
	dir, err := os.Open(string(f))
	if err != nil {
		return err
	}
	defer dir.Close()
	if info, err := dir.Stat(); err == nil && os.Geteuid() == 0 {
		owner := info.Sys().(*syscall.Stat_t)
		_ = manifest.Chown(int(owner.Uid), int(owner.Gid)) // some file systems have no owners
	}
	return dir.Sync()
}
