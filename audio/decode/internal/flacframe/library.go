package flacframe

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math/bits"
	"strings"

	"github.com/mewkiz/flac/frame"
)

// ErrFormat is the error for a frame that does not belong in its stream.
var ErrFormat = errors.New("a frame's format differs from the header's")

// loggedRates are the sample rates, by their code in a header, at which the
// library writes to the program's standard logger for every frame.
var loggedRates = map[byte]uint32{2: 176400, 7: 24000}

// Parse reads and verifies any frame, with the library. depth and channels are the stream's.
func Parse(r *bufio.Reader, depth uint8, channels int) (*frame.Frame, error) {
	start, _ := r.Peek(5) // a fault comes again when the header is read
	var stored bytes.Buffer
	f, err := readHeader(start, io.TeeReader(r, &stored))
	if err != nil {
		return nil, err
	}
	if f.BitsPerSample == 0 {
		f.BitsPerSample = depth
	}
	if f.BitsPerSample != depth || f.Channels.Count() != channels {
		return nil, ErrFormat
	}
	// The library's checksum is of the header that it was shown, so that of the stored bytes decides.
	err = f.Parse()
	intact := checksum(stored.Bytes()) == 0
	if err != nil && (!intact || !strings.Contains(err.Error(), "CRC-16")) {
		return nil, err
	}
	if !intact {
		return nil, errors.New("a frame has the wrong checksum")
	}
	for _, sub := range f.Subframes {
		if len(sub.Samples) != int(f.BlockSize) {
			return nil, errors.New("a frame has the wrong number of samples")
		}
	}
	return f, nil
}

// readHeader is [frame.New], except that the library is never shown one of the
// loggedRates. start has the first bytes that r will give.
func readHeader(start []byte, r io.Reader) (*frame.Frame, error) {
	if len(start) < 5 || loggedRates[start[2]&15] == 0 {
		return frame.New(r)
	}
	rate := loggedRates[start[2]&15]
	// The frame's number is coded as in UTF-8. An uncommon block size follows it, and then the CRC-8.
	size := 4 + max(1, bits.LeadingZeros8(^start[4]))
	if code := int(start[2] >> 4); code == 6 || code == 7 {
		size += code - 5
	}
	header := make([]byte, size+1)
	if _, err := io.ReadFull(r, header); err != nil {
		return nil, err
	}
	damage := header[size] ^ headerChecksum(header[:size])
	header[2] &^= 15 // the code for "as the stream's header says"
	header[size] = damage ^ headerChecksum(header[:size])
	f, err := frame.New(io.MultiReader(bytes.NewReader(header), r))
	if err != nil {
		return nil, err
	}
	f.SampleRate = rate
	return f, nil
}

func headerChecksum(data []byte) (sum byte) {
	for _, b := range data {
		sum ^= b
		for range 8 {
			sum = sum<<1 ^ sum>>7*7
		}
	}
	return sum
}
