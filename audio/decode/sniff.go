package decode

import (
	"errors"
	"fmt"
	"io"
)

var errNotAudio = errors.New("not an audio file of a known format")

// A foreignFormat is the error for a file that only ffmpeg can decode.
type foreignFormat struct {
	name    string
	demuxer string      // and its options
	start   int64       // where the container begins, after any tags
	sizes   []sizeField // to be filled in before ffmpeg reads the file
	cut     bool        // the container shows that the file is cut
}

func (f *foreignFormat) Error() string {
	return fmt.Sprintf("reading %s needs ffmpeg: install it, or convert the file to WAV or FLAC", f.name)
}

// signatures lists all that ffmpeg is given, besides forms of the formats that
// are read here. None of these demuxers opens another file. A ? is any byte.
var signatures = []struct {
	pattern string
	foreignFormat
}{
	{"????ftyp", foreignFormat{name: "M4A (MP4)", demuxer: "mov"}},
	{"\x1a\x45\xdf\xa3", foreignFormat{name: "WebM (Matroska)", demuxer: "matroska"}},
	{"\x30\x26\xb2\x75\x8e\x66\xcf\x11", foreignFormat{name: "WMA", demuxer: "asf"}},
	{"RF64????WAVE", foreignFormat{name: "RF64", demuxer: "wav"}},
	{"BW64????WAVE", foreignFormat{name: "BW64", demuxer: "wav"}},
	{"riff\x2e\x91\xcf\x11", foreignFormat{name: "Wave64", demuxer: "w64"}},
	{"FORM????AIF", foreignFormat{name: "AIFF", demuxer: "aiff"}},
	{"caff\x00\x01", foreignFormat{name: "CAF", demuxer: "caf"}},
	{".snd\x00", foreignFormat{name: "AU", demuxer: "au"}},
	{"#!AMR", foreignFormat{name: "AMR", demuxer: "amr"}},
	{"wvpk", foreignFormat{name: "WavPack", demuxer: "wv"}},
}

func matches(head []byte, pattern string) bool {
	for i := range len(pattern) {
		if i >= len(head) || pattern[i] != '?' && pattern[i] != head[i] {
			return false
		}
	}
	return true
}

// openCodec needs the user's channel for what it has to mix down itself.
func openCodec(r io.ReadSeeker, channel int) (codec, error) {
	size, err := r.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	if size == 0 {
		return nil, errors.New("the file is empty")
	}
	c, err := openNative(r, size, channel)
	if format, ok := errors.AsType[*foreignFormat](err); ok {
		return openForeign(r, format, channel)
	}
	return c, err
}

func openNative(r io.ReadSeeker, size int64, channel int) (codec, error) {
	var start int64
	var head []byte
	for range maxTags {
		if start >= size {
			return nil, fmt.Errorf("%w: there is no audio after its tag", errTruncated)
		}
		head = make([]byte, min(12, size-start))
		if err := readAt(r, head, start); err != nil {
			return nil, err
		}
		tag := id3v2Size(head)
		start += tag
		if tag == 0 {
			break
		}
	}
	switch {
	case len(head) < 12 || id3v2Size(head) > 0:
		return nil, errNotAudio
	case matches(head, "RIFF????WAVE"):
		return openWAV(r, start, size)
	case matches(head, "fLaC") && head[4]&0x7f == 0:
		return openFLAC(r, start, size)
	case matches(head, "OggS\x00"):
		return openOgg(r, start, size, channel)
	case head[0] == 0xff && head[1]&0xf6 == 0xf0:
		if err := checkADTS(r, start, size); !errors.Is(err, errNotAudio) {
			return nil, err
		}
	}
	for _, s := range signatures {
		if matches(head, s.pattern) {
			format := s.foreignFormat
			format.start = start
			return nil, &format
		}
	}
	return openMP3(r, start, size, channel)
}

// checkADTS returns the foreignFormat of bare AAC, if a second frame follows the first.
func checkADTS(r io.ReadSeeker, start, size int64) error {
	format := &foreignFormat{name: "AAC", demuxer: "aac", start: start}
	head := make([]byte, 6)
	for range 2 {
		if start+6 > size {
			return errNotAudio
		}
		if err := readAt(r, head, start); err != nil {
			return err
		}
		length := adtsFrameSize(head)
		if length < adtsHeadSize {
			return errNotAudio
		}
		start += length
	}
	return format
}
