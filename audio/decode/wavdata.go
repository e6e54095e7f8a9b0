package decode

import (
	"bytes"
	"io"
)

const (
	// A recorder that does not know the length yet states one near 2^31 or 2^32.
	wavUnknownSize = 0x7fff0000
	// wavMaxJunk is the most bytes after the stated audio that are too few to be more of it.
	wavMaxJunk = 128
)

// wavData is what a WAV file's header says about its audio. A recorder writes the
// sizes last, so one that was killed leaves a guess, a zero or an earlier size.
type wavData struct {
	start, stated     int64 // the offset and size of the data chunk's body
	riffEnd, fileSize int64
}

// measure returns the bytes of audio that are there, and whether the recording was cut.
func (d wavData) measure(r io.ReadSeeker) (size int64, cut bool, err error) {
	left := d.fileSize - d.start
	finished := d.riffEnd == d.fileSize
	switch {
	case d.stated >= wavUnknownSize && (d.stated > left || !finished), d.stated == 0 && d.riffEnd < d.start:
		// A finished recording through a pipe has this header too.
		return left, endsWithABuffer(d.fileSize), nil
	case d.stated > left:
		return left, true, nil
	case d.stated == 0 && !finished:
		// The header is still that of the empty file.
		return left, left > 0, nil
	}
	more, err := d.audioFollows(r)
	if err != nil {
		return 0, false, err
	}
	if more {
		return left, true, nil
	}
	return d.stated, false, nil
}

// audioFollows reports whether the stated audio is followed by something other than chunks, tags and padding.
func (d wavData) audioFollows(r io.ReadSeeker) (bool, error) {
	from := d.start + d.stated
	if d.fileSize-from <= wavMaxJunk {
		return false, nil
	}
	end, err := beforeTrailingTags(r, from, d.fileSize)
	if err != nil {
		return false, err
	}
	in := newCursor(r, end, 4096)
	in.moveTo(from)
	for ; in.at < end; in.skip(1) {
		if b := in.peek(1); len(b) == 0 || b[0] != 0 {
			break
		}
	}
	if end-in.at <= wavMaxJunk {
		return false, in.err
	}
	head := in.peek(id3v2HeadSize)
	return id3v2Size(head) == 0 && !d.isChunk(head, in.at), in.err
}

func (d wavData) isChunk(head []byte, offset int64) bool {
	if len(head) < 8 || bytes.ContainsFunc(head[:4], func(r rune) bool { return r < ' ' || r > '~' }) {
		return false
	}
	// Some writers count a chunk's header in its size.
	return offset+int64(le.Uint32(head[4:])) <= max(d.riffEnd, d.fileSize)
}
