// Package roomfolder keeps the measurements of "data room", numbered, in a folder of the user's.
package roomfolder

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"

	goaudio "github.com/go-audio/audio"
	"github.com/go-audio/wav"
	"golang.org/x/sys/unix"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/room"
	"github.com/piwwbench/piwwbench/internal/disk"
)

// noiseName has the word by which [room.Open] passes over the file.
const noiseName = "noise-%02d.wav"

// A Folder is the path of one. It need not exist.
type Folder string

// Responses is the folder for "bench --rooms".
func (f Folder) Responses() string { return filepath.Join(string(f), "responses") }

// Noise is the folder for "bench --noise".
func (f Folder) Noise() string { return filepath.Join(string(f), "noise") }

// Check reports a folder that could not be written, and makes nothing.
func (f Folder) Check() error {
	if err := checkWritable(f.Responses()); err != nil {
		return err
	}
	return checkWritable(f.Noise())
}

func checkWritable(dir string) error {
	info, err := os.Stat(dir)
	missing := errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ENOTDIR)
	switch {
	case missing && filepath.Dir(dir) != dir:
		return checkWritable(filepath.Dir(dir))
	case err != nil:
		return err
	case !info.IsDir():
		return fmt.Errorf("%s is not a folder", dir)
	}
	if err := unix.Access(dir, unix.W_OK); err != nil {
		return fmt.Errorf("%s: %w", dir, err)
	}
	return nil
}

// Files are the paths of one measurement. Noise is empty if it had none.
type Files struct{ Response, Noise string }

// Add saves a measurement under the first number that is free. It replaces no file.
func (f Folder) Add(m *room.Measurement) (Files, error) {
	files := f.free()
	if err := create(files.Response, func(w io.WriteSeeker) error { return writeTaps(w, m.Taps) }); err != nil {
		return Files{}, err
	}
	if m.Noise == nil {
		return Files{Response: files.Response}, nil
	}
	if err := create(files.Noise, func(w io.WriteSeeker) error { return audio.WriteWAV(w, audio.FromSamples(m.Noise)) }); err != nil {
		return Files{}, errors.Join(err, os.Remove(files.Response))
	}
	return files, nil
}

func (f Folder) free() Files {
	for n := 1; ; n++ {
		files := Files{
			Response: filepath.Join(f.Responses(), fmt.Sprintf(dataset.ResponseName, n)),
			Noise:    filepath.Join(f.Noise(), fmt.Sprintf(noiseName, n)),
		}
		if !exists(files.Response) && !exists(files.Noise) {
			return files
		}
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// create gives the encoder a file in which it can seek, and then copies that to a path that must be new.
func create(path string, encode func(io.WriteSeeker) error) error {
	scratch, err := disk.TempFile()
	if err != nil {
		return err
	}
	defer scratch.Close()
	if err := encode(scratch); err != nil {
		return err
	}
	if _, err := scratch.Seek(0, io.SeekStart); err != nil {
		return err
	}
	return disk.Create(path, scratch)
}

// writeTaps uses 24 bits, because the end of a response lies below the last step of 16.
func writeTaps(w io.WriteSeeker, taps []float32) error {
	const depth, formatPCM = 24, 1
	// The room under full scale keeps programs that resample the file from clipping it.
	const peak = 1 << (depth - 2)
	buffer := &goaudio.IntBuffer{Format: &goaudio.Format{NumChannels: 1, SampleRate: audio.SampleRate}}
	for _, tap := range taps {
		buffer.Data = append(buffer.Data, int(math.Round(peak*float64(tap))))
	}
	encoder := wav.NewEncoder(w, audio.SampleRate, depth, 1, formatPCM)
	if err := encoder.Write(buffer); err != nil {
		return err
	}
	return encoder.Close()
}
