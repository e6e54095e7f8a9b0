package decode

import (
	"bufio"
	"errors"
	"io"
)

// A cursor reads a file forwards through a buffer, up to an end.
type cursor struct {
	r       io.ReadSeeker
	buf     *bufio.Reader
	at, end int64
	err     error // the first that was not the end of the file
}

// newCursor returns a cursor that can peek at size bytes, once it has been moved somewhere.
func newCursor(r io.ReadSeeker, end int64, size int) *cursor {
	return &cursor{r: r, buf: bufio.NewReaderSize(r, size), end: end}
}

func (c *cursor) moveTo(offset int64) {
	if _, err := c.r.Seek(offset, io.SeekStart); c.err == nil {
		c.err = err
	}
	c.at = offset
	c.buf.Reset(c.r)
}

// peek returns the next n bytes, or fewer at the end. They are valid until the next peek.
func (c *cursor) peek(n int) []byte {
	b, err := c.buf.Peek(int(max(0, min(int64(n), c.end-c.at))))
	if err != nil && c.err == nil && !errors.Is(err, io.EOF) {
		c.err = err
	}
	return b
}

func (c *cursor) skip(n int64) {
	if n > int64(c.buf.Buffered()) {
		c.moveTo(c.at + n)
		return
	}
	_, _ = c.buf.Discard(int(n))
	c.at += n
}
