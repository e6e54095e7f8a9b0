package dataset

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"
	"unique"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/internal/bitrate"
	"github.com/piwwbench/piwwbench/internal/rng"
)

const (
	// Of each file type, the first measureFirst clips are opened for their
	// length, then one in measureEvery, and all that seem to be a longClip.
	measureFirst = 100
	measureEvery = 50
	longClip     = 60 * audio.SampleRate
)

// A subset holds the clips that come first in a seeded order. Stored runs depend on that order.
type subset struct {
	salt uint64
	// room is the number of clips to hold. Those with a key above limit have no place.
	room    int64
	limit   uint64
	held    []candidate
	dropped int
	repeats int
}

type candidate struct {
	key     uint64
	path    string
	details *Details
	speaker unique.Handle[string]
	// length is in samples, or 0 if no table says.
	length int64
}

func (c candidate) clip() Clip { return Clip{Path: c.path, Details: c.details, speaker: c.speaker} }

// firstRoom is enough for clips of three seconds. Common Voice's average about five.
func firstRoom(hours float64) int64 { return int64(hours*3600/3) + 1000 }

func newSubset(seed uint64, room int64) *subset {
	return &subset{salt: uint64(rng.New(seed, "subset").Below(math.MaxInt64)), room: room, limit: math.MaxUint64}
}

// hashPath is FNV-1a from a seed, then SplitMix64's mixer, since names differ only in their last digits.
func hashPath(seed uint64, name string) uint64 {
	h := seed
	for i := range len(name) {
		h = (h ^ uint64(name[i])) * 0x100000001b3
	}
	h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>27) * 0x94d049bb133111eb
	return h ^ h>>31
}

func (s *subset) offer(c Clip, length int64) {
	from, part := c.Part()
	key := hashPath(s.salt+uint64(from), c.Path)
	if key > s.limit {
		s.dropped++
		return
	}
	s.held = append(s.held, candidate{key, c.Path, c.Details, c.speaker, cmp.Or(part, length)})
	if int64(len(s.held)) > s.room+s.room/2 {
		s.prune()
	}
}

func (s *subset) prune() {
	order := func(a, b candidate) int {
		if a.key != b.key {
			return cmp.Compare(a.key, b.key)
		}
		return a.clip().Compare(b.clip())
	}
	before := len(s.held)
	slices.SortFunc(s.held, order)
	s.held = slices.CompactFunc(s.held, func(a, b candidate) bool { return order(a, b) == 0 })
	s.repeats += before - len(s.held)
	if int64(len(s.held)) > s.room {
		s.dropped += len(s.held) - int(s.room)
		s.held = s.held[:s.room]
		s.limit = s.held[s.room-1].key
	}
}

// fill takes clips in the seeded order until they last the hours. It reports false if it needed more room.
func (f *finder) fill() bool {
	s := f.subset
	s.prune()
	for _, l := range f.layouts {
		l.addLengths(s.held)
	}
	target := max(1, int64(f.opts.Hours*3600*audio.SampleRate))
	left := target
	gauges := map[string]*gauge{}
	for ; len(s.held) > 0 && left > 0; s.held = s.held[1:] {
		c := s.held[0].clip()
		length := s.held[0].length
		if !f.stat(&c) {
			continue
		}
		if length == 0 {
			kind := strings.ToLower(path.Ext(c.Path))
			if gauges[kind] == nil {
				gauges[kind] = &gauge{}
			}
			length = gauges[kind].length(c, f.measure)
		}
		if !f.describes() && length > longClip && length-left > target/20 {
			c = firstPart(c, left)
		}
		f.d.Clips = append(f.d.Clips, c)
		left -= length
	}
	if left > 0 && s.dropped > 0 {
		return false
	}
	f.leave(listedTwice, s.repeats)
	f.leave(fmt.Sprintf("outside the subset of %g h", f.opts.Hours), s.dropped+len(s.held))
	return true
}

// firstPart cuts a recording that would overshoot the hours by far.
func firstPart(c Clip, length int64) Clip {
	part := *cmp.Or(c.Details, &Details{})
	part.Length = length
	c.Details = &part
	return c
}

// A gauge turns file sizes into lengths, and learns the bit rate from the files that it opens.
type gauge struct {
	clips               int
	measured, estimated int64
}

func (g *gauge) length(c Clip, measure func(Clip) (int64, error)) int64 {
	estimate := bitrate.Samples(c.Path, c.Size)
	corrected := estimate
	if g.estimated > 0 {
		corrected = int64(float64(estimate) * float64(g.measured) / float64(g.estimated))
	}
	g.clips++
	sampled := g.clips <= measureFirst || g.clips%measureEvery == 0
	if !sampled && max(estimate, corrected) <= longClip {
		return corrected
	}
	length, err := measure(c)
	if err != nil {
		return 0 // it is reported when it is decoded
	}
	if sampled && length <= longClip {
		g.measured += length
		g.estimated += estimate
	}
	return length
}
