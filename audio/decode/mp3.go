package decode

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/piwwbench/piwwbench/audio/decode/internal/mpeg"
	"github.com/piwwbench/piwwbench/audio/internal/fault"
)

const (
	// mp3MaxJunk bounds what is neither a tag nor a frame, before the first frame. More after the last is a cut.
	mp3MaxJunk = 64 << 10
	// mp3Run is the number of frames in a row that tells MP3 from chance. The format has no signature.
	mp3Run = 6
	// mp3Stride is the number of frames between the marks of an index.
	mp3Stride = 64
	// mp3Reservoir is how far back in earlier frames a frame's data may start, in bytes.
	mp3Reservoir = 511
	// mp3DecoderDelay is what the filter banks add to the encoder's delay, in samples.
	mp3DecoderDelay = 529
)

// An mp3Index comes from walking all the frame headers, which is the only way
// to an exact length and position.
type mp3Index struct {
	mpeg.Format
	marks       []int64 // the offset of every mp3Stride-th frame
	end         int64
	frames      int64
	lead, total int64 // samples before the recording, and in it
	warmUp      int64 // frames that bring a fresh decoder to the state of one that has read all before
	cut         bool
	// parts is set, and the rest means nothing, if the frames have gaps or change their format.
	parts []part
}

type mp3Codec struct {
	*mp3Index
	in           *cursor
	dec          mpeg.Decoder
	began, frame int64   // the first frame that dec was given, and the next
	gaps         []int64 // where frames were found to be missing while decoding
}

func openMP3(r io.ReadSeeker, start, size int64, channel int) (codec, error) {
	index, err := rememberIndex(r, func() (*mp3Index, int64, error) {
		end, err := beforeTrailingTags(r, start, size)
		if err != nil {
			return nil, 0, err
		}
		in, index := newCursor(r, end, 16<<10), &mp3Index{end: end}
		in.moveTo(start)
		err = index.scan(in)
		return index, int64(8*cap(index.marks) + 24*cap(index.parts)), cmp.Or(in.err, err)
	})
	if err != nil {
		return nil, err
	}
	if index.parts != nil {
		return openJoined(r, index.parts, channel)
	}
	if err := mpeg.CheckBuild(); err != nil {
		return nil, fault.Mark(err)
	}
	c := &mp3Codec{mp3Index: index, in: newCursor(r, index.end, 16<<10)}
	_, err = c.seek(0)
	return c, err
}

// mp3RunAt counts the like frames that follow each other from the cursor, up to
// mp3Run, and says whether the last of them ends the file.
func mp3RunAt(in *cursor) (frames int, ends bool) {
	first, ok := mpeg.ParseHeader(in.peek(4))
	if !ok {
		return 0, false
	}
	b := in.peek(mp3Run * mpeg.MaxFrameSize)
	for frames < mp3Run {
		h, ok := mpeg.ParseHeader(b)
		if !ok || h.Format != first.Format {
			break
		}
		frames++
		if h.Size >= len(b) {
			return frames, true
		}
		b = b[h.Size:]
	}
	return frames, false
}

// findMP3 moves to the next run of frames, if one starts before limit.
func findMP3(in *cursor, limit int64) bool {
	for ; in.at < min(limit, in.end) && in.err == nil; in.skip(1) {
		if n, _ := mp3RunAt(in); n == mp3Run {
			return true
		}
	}
	return false
}

// mp3Header returns the next frame's header. It skips the tags that joining files leaves between frames.
func mp3Header(in *cursor) (mpeg.Header, bool) {
	for {
		b := in.peek(id3v2HeadSize)
		if size := id3v2Size(b); size > 0 {
			in.skip(size)
		} else if bytes.HasPrefix(b, []byte("TAG")) {
			in.skip(id3v1Size)
		} else {
			return mpeg.ParseHeader(b)
		}
	}
}

func (x *mp3Index) scan(in *cursor) error {
	start := in.at
	padded := bytes.HasPrefix(in.peek(4), make([]byte, 4))
	// A shorter run will do where it is the whole file.
	if n, whole := mp3RunAt(in); (n < 2 || !whole) && !findMP3(in, start+mp3MaxJunk+1) {
		return errNotAudio
	}
	first := in.at
	h, _ := mpeg.ParseHeader(in.peek(4))
	x.Format = h.Format
	info, hasInfo := parseMP3Info(h, in.peek(h.Size))
	if hasInfo {
		in.skip(int64(h.Size))
	}
	startsInAFrame := !hasInfo && !padded && first > start && first-start < mpeg.MaxFrameSize

	leanest := mp3Reservoir
	run := walkMP3(in, x.Format, func(h mpeg.Header) {
		if x.frames%mp3Stride == 0 {
			x.marks = append(x.marks, in.at)
		}
		leanest = min(leanest, h.Size-h.Side-2)
		x.frames++
	})
	x.warmUp = int64(mp3Reservoir/max(1, leanest)) + 3
	if x.frames == 0 {
		return errTruncated
	}
	if x.parts = mp3Parts(in, start, run); x.parts != nil {
		return nil
	}
	lacksFrames := x.frames < info.frames-1 || x.frames < info.frames && info.gapless // some encoders count the info frame
	x.cut = startsInAFrame || run.cut || lacksFrames

	x.total = x.frames * int64(x.Samples)
	if info.gapless {
		if x.frames == info.frames { // or else more was joined on, and the padding is not at the end
			x.total -= max(0, info.padding-mp3DecoderDelay)
		}
		x.lead = info.delay + mp3DecoderDelay
		x.total = max(0, x.total-x.lead)
	}
	return nil
}

// An mp3Walk says how a run of frames ended.
type mp3Walk struct {
	last, lastEnd int64 // the last whole frame
	end           int64 // after any tags that follow it
	cut           bool  // if no other run follows
}

// walkMP3 visits whole frames of one format, with the cursor at each, for as long as they follow each other.
func walkMP3(in *cursor, format mpeg.Format, visit func(mpeg.Header)) (run mp3Walk) {
	for {
		h, ok := mp3Header(in)
		rest := in.end - in.at
		if !ok || h.Format != format || int64(h.Size) > rest {
			inHeader := rest < 4 && bytes.HasPrefix(in.peek(1), []byte{0xff})
			run.cut = ok && h.Format == format || inHeader || rest < 0 || rest > mp3MaxJunk
			run.end = min(in.at, in.end)
			return run
		}
		visit(h)
		run.last = in.at
		in.skip(int64(h.Size))
		run.lastEnd = in.at
	}
}

// findNext moves to the next run. After a gap, that may start within what the last frame claims.
func (run mp3Walk) findNext(in *cursor) bool {
	if run.end == in.end {
		return false
	}
	in.moveTo(run.last + 1)
	if findMP3(in, run.lastEnd) {
		return true
	}
	in.moveTo(run.end)
	return findMP3(in, in.end)
}

// mp3Parts lists the runs of a file whose first has been walked, or returns nil if that is the only one.
func mp3Parts(in *cursor, start int64, run mp3Walk) (parts []part) {
	for run.findNext(in) {
		p := part{start: start, end: run.lastEnd}
		if in.at != run.end {
			// The gap may begin within the last frame, which would then decode to a burst of noise.
			p.end = run.last
			p.gapAfter = true
		}
		parts = append(parts, p)
		start = in.at
		h, _ := mpeg.ParseHeader(in.peek(4))
		run = walkMP3(in, h.Format, func(mpeg.Header) {})
	}
	if parts == nil {
		return nil
	}
	return append(parts, part{start: start, end: in.end})
}

func (x *mp3Index) seconds(frames int64) float64 {
	return float64(frames) * float64(x.Samples) / float64(x.Rate)
}

// mp3Info is what an encoder says in a first frame that holds no audio.
type mp3Info struct {
	frames         int64 // 0 if unknown
	gapless        bool
	delay, padding int64
}

func parseMP3Info(h mpeg.Header, frame []byte) (info mp3Info, ok bool) {
	frame = slices.Concat(frame, make([]byte, 256)) // so that every field is there
	if string(frame[36:40]) == "VBRI" {
		return mp3Info{frames: int64(be.Uint32(frame[50:]))}, true
	}
	b := frame[h.Side:]
	if name := string(b[:4]); name != "Xing" && name != "Info" {
		return info, false
	}
	present, b := b[7], b[8:]
	if present&1 != 0 {
		info.frames = int64(be.Uint32(b))
	}
	for bit, size := range []int{4, 4, 100, 4} { // frames, bytes, seek table, quality
		if present>>bit&1 != 0 {
			b = b[size:]
		}
	}
	if encoder := string(b[:4]); encoder == "LAME" || encoder == "Lavf" || encoder == "Lavc" {
		both := int64(be.Uint32(b[20:]))
		info.gapless = true
		info.delay = both >> 12 & 0xfff
		info.padding = both & 0xfff
	}
	return info, true
}

func (c *mp3Codec) rate() int              { return c.Rate }
func (c *mp3Codec) channels() int          { return c.Channels }
func (c *mp3Codec) cuts() []int64          { return append(cutAtEnd(c.cut, c.total), c.gaps...) }
func (c *mp3Codec) length() (int64, error) { return c.total, nil }

// position is the first sample of the next frame. It is negative in the lead.
func (c *mp3Codec) position() int64 { return c.frame*int64(c.Samples) - c.lead }

func (c *mp3Codec) seek(n int64) (int64, error) {
	c.began = min(max(0, (min(n, c.total)+c.lead)/int64(c.Samples)-c.warmUp), c.frames-1)
	c.dec = mpeg.Decoder{}
	c.in.moveTo(c.marks[c.began/mp3Stride])
	for c.frame = c.began - c.began%mp3Stride; c.frame < c.began; c.frame++ {
		h, _ := mp3Header(c.in)
		c.in.skip(int64(h.Size))
	}
	return max(0, min(c.position(), n)), c.in.err
}

func (c *mp3Codec) next(dst []float32) ([]float32, error) {
	at, before := c.position(), len(dst)
	if max(0, at) >= c.total {
		return dst, io.EOF
	}
	h, ok := mp3Header(c.in)
	frame := c.in.peek(h.Size)
	if !ok || h.Format != c.Format || len(frame) < h.Size {
		return dst, cmp.Or(c.in.err, errChanged)
	}
	dst, err := c.dec.Decode(dst, h, frame)
	if errors.Is(err, mpeg.ErrReservoir) {
		// So it is after a seek and at the start of what was cut from a longer stream. Later, frames are missing.
		if c.frame-c.began >= c.warmUp {
			c.gaps = append(c.gaps, at)
		}
		dst = append(dst, make([]float32, h.Samples*h.Channels)...)
		err = nil
	}
	if err != nil {
		return dst, fmt.Errorf("decoding MP3 at %.1f s: %w", c.seconds(c.frame), err)
	}
	c.in.skip(int64(h.Size))
	c.frame++
	return keepWithin(dst, before, c.Channels, at, c.total), nil
}
