package decode

import (
	"bytes"
	"io"
)

const (
	id3v1Size     = 128
	id3v2HeadSize = 10
	apeFooterSize = 32
	// maxTags bounds the tags that are skipped at either end of a file.
	maxTags = 16
)

// id3v2Size is the size of the tag that b starts with, or 0. Taggers put one in front of any format.
func id3v2Size(b []byte) int64 {
	if len(b) < id3v2HeadSize || !bytes.HasPrefix(b, []byte("ID3")) {
		return 0
	}
	size := id3v2HeadSize + (int64(b[6])<<21 | int64(b[7])<<14 | int64(b[8])<<7 | int64(b[9]))
	if b[5]&0x10 != 0 {
		size += id3v2HeadSize // a footer, which the size leaves out
	}
	return size
}

// beforeTrailingTags returns where the ID3v1 and APE tags at the end of [start, end) begin.
func beforeTrailingTags(r io.ReadSeeker, start, end int64) (int64, error) {
	for range maxTags {
		tail := make([]byte, min(id3v1Size, end-start))
		if err := readAt(r, tail, end-int64(len(tail))); err != nil {
			return 0, err
		}
		var size int64
		if footer := tail[max(0, len(tail)-apeFooterSize):]; len(footer) == apeFooterSize && string(footer[:8]) == "APETAGEX" {
			size = int64(le.Uint32(footer[12:])) + apeFooterSize*int64(footer[23]>>7) // a header, if there is one
		} else if len(tail) == id3v1Size && string(tail[:3]) == "TAG" {
			size = id3v1Size
		}
		if size == 0 || size > end-start {
			break
		}
		end -= size
	}
	return end, nil
}
