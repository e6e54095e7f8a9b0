package decode

import (
	"bytes"
	"io"
	"math"
	"slices"
)

// This file finds the cuts in formats that ffmpeg decodes. ffmpeg passes over
// some of them in silence, and has the same words for others as for damage.

// endsWithABuffer reports whether a file that states no length was left by a killed
// writer, whose buffer was last flushed when it was full. One finished file in
// about 2000 has such a size by chance.
func endsWithABuffer(fileSize int64) bool { return fileSize%4096 == 0 }

// examine returns the format with what its container shows: whether it is cut, and how ffmpeg has to read it.
func (f foreignFormat) examine(r io.ReadSeeker) (foreignFormat, error) {
	size, err := r.Seek(0, io.SeekEnd)
	if err != nil {
		return f, err
	}
	in := newCursor(r, size, 16<<10)
	in.moveTo(f.start)
	head := make([]byte, 512)
	copy(head, in.peek(len(head)))
	switch f.name {
	case "RF64", "BW64":
		stated := le.Uint64(head[20:])
		if stated == 0 {
			f.demuxer += " -ignore_length 1"
		}
		f.cut = lacksStatedBytes(in, stated, math.MaxInt64/2)
	case "Wave64":
		f.cut = lacksStatedBytes(in, le.Uint64(head[16:]), math.MaxInt64/2)
		f.sizes = wave64Sizes(head, size-f.start)
	case "AIFF":
		f.sizes = aiffSizes(head, size-f.start)
		f.cut = lacksStatedBytes(in, uint64(be.Uint32(head[4:])), 0x7f000000)
	case "AU":
		f.cut = lacksStatedBytes(in, uint64(be.Uint32(head[8:])), 0x7f000000)
	case "WMA":
		const fileProperties = "\xa1\xdc\xab\x8c\x47\xa9\xcf\x11"
		if at := bytes.Index(head[:len(head)-48], []byte(fileProperties)); at >= 0 {
			f.cut = lacksStatedBytes(in, le.Uint64(head[at+40:]), math.MaxInt64/2)
		}
	case "M4A (MP4)":
		f.cut = endsWithinABlock(in, mp4BoxSize)
	case "AAC":
		f.cut = endsWithinABlock(in, adtsFrameSize)
	case "WavPack":
		f.cut = endsWithinABlock(in, wavPackBlockSize)
	case "CAF":
		in.skip(8)
		f.cut = endsWithinABlock(in, cafChunkSize)
	case "AMR":
		f.cut = amrIsCut(in)
	}
	return f, in.err
}

// lacksStatedBytes compares the rest of a file with its stated size. A writer that has
// not gone back to state it leaves 0, or a size of at least unknown.
func lacksStatedBytes(in *cursor, stated, unknown uint64) bool {
	if stated == 0 || stated >= unknown {
		return endsWithABuffer(in.end)
	}
	return stated > uint64(in.end-in.at)
}

// A sizeField is one that its writer never went back to. ffmpeg refuses AIFF and Wave64 files without them, even its own.
type sizeField struct {
	offset int // from the container's start
	value  []byte
}

func aiffSizes(head []byte, size int64) []sizeField {
	sound := bytes.Index(head, []byte("SSND\x00\x00\x00\x00"))
	if sound < 0 || size > math.MaxInt32 {
		return nil
	}
	return []sizeField{
		{4, be.AppendUint32(nil, uint32(size-8))},
		{sound + 4, be.AppendUint32(nil, uint32(size-int64(sound)-8))},
	}
}

func wave64Sizes(head []byte, size int64) []sizeField {
	data := bytes.Index(head, []byte("data\xf3\xac\xd3\x11"))
	if data < 0 || le.Uint64(head[16:]) < math.MaxInt64/2 {
		return nil
	}
	return []sizeField{
		{16, le.AppendUint64(nil, uint64(size))},
		{data + 16, le.AppendUint64(nil, uint64(size-int64(data)))},
	}
}

// toTheEnd is the size of a block that leaves it unstated.
const toTheEnd = -1

// endsWithinABlock walks blocks that each state their size. sizeOf gets 16 bytes,
// padded with zeros, and returns 0 for what is no block, such as a tag.
func endsWithinABlock(in *cursor, sizeOf func(head []byte) int64) bool {
	head := make([]byte, 16)
	for in.at < in.end {
		clear(head)
		copy(head, in.peek(len(head)))
		size := sizeOf(head)
		switch {
		case size == toTheEnd:
			return endsWithABuffer(in.end)
		case size <= 0:
			return false
		case size > in.end-in.at:
			return true
		}
		in.skip(size)
	}
	return false
}

func mp4BoxSize(head []byte) int64 {
	known := []string{"ftyp", "styp", "moov", "mdat", "moof", "mfra", "sidx", "free", "skip", "wide", "uuid", "meta"}
	if !slices.Contains(known, string(head[4:8])) {
		return 0
	}
	size := int64(be.Uint32(head))
	if size == 1 {
		return int64(be.Uint64(head[8:]))
	}
	return size
}

const adtsHeadSize = 7

func adtsFrameSize(head []byte) int64 {
	if head[0] != 0xff || head[1]&0xf6 != 0xf0 {
		return 0
	}
	return max(adtsHeadSize, int64(be.Uint32(head[2:])>>5&0x1fff))
}

func wavPackBlockSize(head []byte) int64 {
	if string(head[:4]) != "wvpk" {
		return 0
	}
	return 8 + int64(le.Uint32(head[4:]))
}

func cafChunkSize(head []byte) int64 {
	size := int64(be.Uint64(head[4:]))
	if size < 0 {
		return toTheEnd
	}
	return 12 + size
}

// amrIsCut takes the sizes of frames from RFC 4867, by their type.
func amrIsCut(in *cursor) bool {
	for magic, sizes := range map[string][16]int64{
		"#!AMR\n":    {13, 14, 16, 18, 20, 21, 27, 32, 6, 1, 1, 1, 1, 1, 1, 1},
		"#!AMR-WB\n": {18, 24, 33, 37, 41, 47, 51, 59, 61, 6, 1, 1, 1, 1, 1, 1},
	} {
		if string(in.peek(len(magic))) == magic {
			in.skip(int64(len(magic)))
			return endsWithinABlock(in, func(head []byte) int64 { return sizes[head[0]>>3&15] })
		}
	}
	return false
}
