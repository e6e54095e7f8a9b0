package decode

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/piwwbench/piwwbench/audio/internal/fault"
	"github.com/piwwbench/piwwbench/internal/disk"
)

// Lengths in samples at a file's own rate. Stored runs depend on them.
const (
	// preRoll is decoded before a stretch and dropped, so that the decoder's state has settled.
	preRoll = 1 << 17
	// slack is how far from its timestamp a stretch is looked for.
	slack = 1 << 13
	// clockStep is the distance between the timestamps that ffmpeg is asked for.
	clockStep = 1 << 16

	landmarkLength = 256
	// landmarkStep is how many samples are summed when a landmark is scored. That leaves out
	// the high frequencies, which is where AAC substitutes noise.
	landmarkStep = 8
)

// stretchLength is 71 s at 44.1 kHz, which takes about as long to decode as ffmpeg takes to start.
var stretchLength int64 = 48 * clockStep

// An atlas tells how to find each stretch of a long file again. A stretch is
// stretchLength samples, and is what one run of ffmpeg decodes.
type atlas struct {
	format  foreignFormat
	channel int

	rate, channels int
	frames         int64
	cut            bool
	stretches      []stretch
}

// A stretch is found roughly by its timestamp, and then to the sample by its landmark.
// Timestamps alone will not do: WebM rounds them, and joined files have steps in them.
type stretch struct {
	// start is the timestamp of its pre-roll in seconds, or 0 to decode from the start.
	start float64
	// landmark is its liveliest run of samples, which lies at offset. It is nil if all is silent.
	landmark []float32
	offset   int
	score    float64
}

// chart reads the file through, and keeps none of its audio but the landmarks.
func (d *decoding) chart() (*atlas, error) {
	clock, err := disk.TempFile()
	if err != nil {
		return nil, fault.Mark(err)
	}
	defer clock.Close()
	d.clock = clock
	a := &atlas{format: d.format, channel: d.channel}
	if err := d.run(a.noteLandmarks); err != nil {
		return nil, err
	}
	a.rate = d.stream.sampleRate
	a.channels = d.stream.channelCount
	a.cut = d.cut
	return a, fault.Mark(a.readClock(io.NewSectionReader(clock, 0, math.MaxInt64)))
}

func (a *atlas) noteLandmarks(stream codec) (err error) {
	var block []float32
	for {
		// Blocks are of one size, which divides a stretch.
		if block, err = stream.next(block[:0]); err != nil {
			break
		}
		if a.frames/stretchLength == int64(len(a.stretches)) && len(block) > 0 {
			a.stretches = append(a.stretches, stretch{})
		}
		for run := range slices.Chunk(block, landmarkLength) {
			s := &a.stretches[len(a.stretches)-1]
			if score := liveliness(run); score > s.score {
				s.landmark = append(s.landmark[:0], run...)
				s.offset = int(a.frames % stretchLength)
				s.score = score
			}
			a.frames += int64(len(run))
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// liveliness is the energy of the changes in run's low frequencies.
func liveliness(run []float32) (energy float64) {
	var last float32
	for i := 0; i+landmarkStep <= len(run); i += landmarkStep {
		var sum float32
		for _, v := range run[i : i+landmarkStep] {
			sum += v
		}
		if change := sum - last; i > 0 {
			energy += float64(change * change)
		}
		last = sum
	}
	return energy
}

// readClock sets the stretches' starts from ffmpeg's framecrc format, which has a line for each block
// of audio: the stream, two timestamps and the duration, all in samples, and then more.
func (a *atlas) readClock(r io.Reader) error {
	lines := bufio.NewScanner(r)
	var position int64
	for next := 1; next < len(a.stretches) && lines.Scan(); {
		var stream, decoded, shown, duration int64
		if _, err := fmt.Sscanf(lines.Text(), "%d, %d, %d, %d,", &stream, &decoded, &shown, &duration); err != nil {
			continue // a comment
		}
		if into := int64(next)*stretchLength - preRoll - position; into < duration {
			a.stretches[next].start = float64(shown+into) / float64(a.rate)
			next++
		}
		position += duration
	}
	return lines.Err()
}

// locate returns where the stretch of a length begins in samples, which is expected at preRoll.
func (s *stretch) locate(samples []float32, length int) (at int, found bool) {
	last := min(preRoll+slack, len(samples)-length)
	least := math.Inf(1)
	for i := preRoll - slack; i <= last; i++ {
		// A steady tone fits in many places, so one away from the timestamp must fit much better.
		distance := float64(max(i-preRoll, preRoll-i))
		if cost := s.misfit(samples[i:]) * (1 + min(distance, 1) + distance/1024); cost < least || cost == least && i <= preRoll {
			at = i
			least = cost
		}
	}
	if math.IsInf(least, 1) {
		return 0, false
	}
	rest := slices.Clone(s.landmark)
	for i := range rest {
		rest[i] -= samples[at+s.offset+i]
	}
	return at, liveliness(rest) <= s.score/2
}

// misfit is the squared error of the landmark, if the stretch begins with samples.
func (s *stretch) misfit(samples []float32) (sum float64) {
	for i, v := range s.landmark {
		difference := v - samples[s.offset+i]
		sum += float64(difference * difference)
	}
	return sum
}
