package audio

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"

	goaudio "github.com/go-audio/audio"
	"github.com/go-audio/wav"
	"github.com/google/renameio/v2"

	"github.com/piwwbench/piwwbench/audio/decode"
)

// Open opens an audio file as a [Source], which the caller closes.
func Open(path string) (*decode.Decoder, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	d, err := decode.New(f)
	if err != nil {
		_ = f.Close()
		return nil, err
	}
	return d, nil
}

// SaveWAV writes a 16-bit WAV file, in place of any that is there. After a power cut it is either whole or absent.
func SaveWAV(path string, samples []int16, mode fs.FileMode) error {
	f, err := renameio.NewPendingFile(path, renameio.WithPermissions(mode), renameio.WithTempDir(filepath.Dir(path)))
	if err != nil {
		return err
	}
	defer f.Cleanup() //nolint:errcheck // it does nothing after success
	if err := WriteWAV(f, FromSamples(samples)); err != nil {
		return err
	}
	return f.CloseAtomicallyReplace()
}

// WriteWAV writes all of src to w as a 16-bit WAV file.
func WriteWAV(w io.WriteSeeker, src Source) error {
	const formatPCM = 1
	enc := wav.NewEncoder(w, SampleRate, 16, 1, formatPCM)
	buf := &goaudio.IntBuffer{Format: &goaudio.Format{NumChannels: 1, SampleRate: SampleRate}}
	var block []int16
	for {
		var err error
		if block, err = Append(block[:0], src, SampleRate); err != nil {
			return err
		}
		buf.Data = buf.Data[:0]
		for _, s := range block {
			buf.Data = append(buf.Data, int(s))
		}
		if err := enc.Write(buf); err != nil {
			return err
		}
		if len(block) < SampleRate {
			return enc.Close()
		}
	}
}
