package decode

import (
	"bytes"
	"slices"
)

var (
	FFmpegPatience = &ffmpegPatience
	MaxWhole       = &maxWhole
	StretchLength  = &stretchLength
)

// SealOgg returns a copy of file with the checksums of its pages put right.
func SealOgg(file []byte) []byte {
	file = slices.Clone(file)
	for b := file; len(b) > oggHeadSize && len(b) >= oggHeadSize+int(b[26]); {
		size := oggHeadSize + int(b[26])
		for _, n := range b[oggHeadSize:size] {
			size += int(n)
		}
		if size > len(b) || !bytes.HasPrefix(b, []byte("OggS")) {
			break
		}
		le.PutUint32(b[22:], oggChecksum(b[:size]))
		b = b[size:]
	}
	return file
}

// ExamineAsEachFormat looks for a cut as if the file were of each format that goes to ffmpeg.
func ExamineAsEachFormat(file []byte) error {
	formats := []foreignFormat{{name: "AAC"}}
	for _, s := range signatures {
		formats = append(formats, s.foreignFormat)
	}
	for _, format := range formats {
		if _, err := format.examine(bytes.NewReader(file)); err != nil {
			return err
		}
	}
	return nil
}
