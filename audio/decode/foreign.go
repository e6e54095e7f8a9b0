package decode

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/piwwbench/piwwbench/audio/internal/fault"
	"github.com/piwwbench/piwwbench/audio/pcm"
)

// maxWhole is the length up to which a file that needs ffmpeg is kept decoded. Stored runs depend on it.
var maxWhole = 20 * time.Minute

var errLong = errors.New("the file is too long to keep decoded")

// atlases holds the atlas of each long file by its identity and channel. They are not left
// to the cache, where short clips would push them out: one takes 60 kB for an hour of audio.
var atlases sync.Map

// A conversion is what reading a file through ffmpeg gave: its samples, or if it is long an atlas.
type conversion struct {
	out   spool
	cut   bool
	atlas *atlas
}

// openForeign reads the whole file, since nothing else tells its exact length or whether it is damaged.
func openForeign(r io.ReadSeeker, format *foreignFormat, channel int) (codec, error) {
	program, err := exec.LookPath("ffmpeg")
	if err != nil {
		return nil, format
	}
	file, _ := r.(*os.File)
	name, _ := identity(r)
	key := fmt.Sprint(name, " ", channel)
	if known, ok := atlases.Load(key); ok && file != nil {
		return &stretchCodec{atlas: known.(*atlas), program: program, file: file}, nil
	}
	c, err := remember(r, channel, func() (*conversion, int64, error) {
		c, err := convert(program, format, r, channel)
		if err != nil {
			return nil, 0, fmt.Errorf("decoding %s: %w", format.name, err)
		}
		return c, c.out.cost(), nil
	})
	if err != nil {
		return nil, err
	}
	if c.atlas != nil {
		if file == nil {
			return nil, errors.New("a long file that needs ffmpeg must be opened as an *os.File")
		}
		if name != "" {
			atlases.Store(key, c.atlas)
		}
		return &stretchCodec{atlas: c.atlas, program: program, file: file}, nil
	}
	return &wavCodec{
		r: c.out.reader(), frames: c.out.size / 2, cut: c.cut,
		sampleRate: pcm.SampleRate, channelCount: 1, width: 2, sample: wavSamples[[2]int{wavPCM, 2}],
	}, nil
}

func convert(program string, format *foreignFormat, r io.ReadSeeker, channel int) (*conversion, error) {
	examined, err := format.examine(r)
	if err != nil {
		return nil, err
	}
	input, inPlace := r.(*os.File)
	inPlace = inPlace && examined.sizes == nil
	if !inPlace {
		if input, err = mendedCopy(r, examined); err != nil {
			return nil, err
		}
		defer input.Close()
	}
	// A copy would have to be made again for every stretch.
	limit := 2 * maxForeignLength
	if inPlace {
		limit = maxWhole
	}
	for {
		d := decoding{program: program, format: examined, input: input, channel: channel}
		c, err := d.convert(limit)
		if err != nil || d.polarity.index() == bothChannels {
			return c, err
		}
		c.out.discard()
		channel = d.polarity.index() + 1
	}
}

// mendedCopy copies r to a temporary file, and fills in the sizes that its header lacks.
func mendedCopy(r io.ReadSeeker, format foreignFormat) (*os.File, error) {
	f, err := copyToFile(r)
	if err != nil {
		return nil, err
	}
	for _, field := range format.sizes {
		if _, err := f.WriteAt(field.value, format.start+int64(field.offset)); err != nil {
			_ = f.Close()
			return nil, fault.Mark(err)
		}
	}
	return f, nil
}

// convert keeps the samples of a file up to a limit, and makes an atlas of a longer one.
func (d *decoding) convert(limit time.Duration) (*conversion, error) {
	c := &conversion{}
	err := d.run(func(stream codec) error { return c.keep(decoderOf(stream), int64(limit.Seconds()*pcm.SampleRate)) })
	if err == nil && c.out.size == 0 { // as Debian 12's does with 32-bit FLAC
		err = errors.New("ffmpeg found no audio that it can decode")
	}
	if err == nil {
		c.cut = d.cut
		return c, nil
	}
	c.out.discard()
	if !errors.Is(err, errLong) {
		return nil, err
	}
	d.polarity = polarityMeter{}
	a, err := d.chart()
	return &conversion{atlas: a}, err
}

// keep stores the samples a second at a time, until they end or have passed the limit.
func (c *conversion) keep(dec *Decoder, limit int64) error {
	second := make([]int16, pcm.SampleRate)
	for c.out.size/2 <= limit {
		n, err := dec.readFull(second)
		if err != nil {
			return err
		}
		if _, err := c.out.Write(pcm.Bytes(second[:n])); err != nil || n < len(second) {
			return err
		}
	}
	return errLong
}
