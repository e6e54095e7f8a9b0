// Package corpus turns datasets into the audio that engines are scored on.
//
// [New] makes a [Plan]: a seeded division of the clips into segments of about
// five minutes. It depends only on the datasets and the options, so
// every machine derives the same one. [Plan.Render] decodes one segment, applies
// a condition, and says where its keywords and its scored background lie.
package corpus

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/internal/bitrate"
	"github.com/piwwbench/piwwbench/audio/internal/fault"
	"github.com/piwwbench/piwwbench/audio/room"
	"github.com/piwwbench/piwwbench/internal/rng"
)

// Lengths in samples. Stored runs depend on all of them: see planVersion.
const (
	segmentLength = 300 * audio.SampleRate
	warmUpLength  = 10 * audio.SampleRate
	leadLength    = 2 * audio.SampleRate
	gapLength     = audio.SampleRate / 2
	// longFile is the estimated length above which a file is opened and split.
	longFile = 2 * segmentLength

	// planVersion changes when the same datasets would give other audio.
	planVersion = 1
)

const (
	// DefaultTail is the silence after a keyword in which a detection still counts.
	DefaultTail = time.Second
	// MaxTail is the longest tail that is accepted.
	MaxTail = 30 * time.Second
	// MaxKeyword is the length above which a keyword clip is skipped.
	MaxKeyword = time.Minute
)

// Options says what a corpus is made of.
type Options struct {
	// Positives hold one utterance of the wake word in each clip. Without them only false alarms are measured.
	Positives []*dataset.Dataset
	// Background never holds the wake word.
	Background []*dataset.Dataset
	// Noise is needed for noisy conditions only.
	Noise []*dataset.Dataset
	// Negatives are near misses: one utterance in each clip that should wake nothing. They are optional.
	Negatives []*dataset.Dataset
	// Talkers are the speech that effects add, in place of the background's. They are optional.
	Talkers []*dataset.Dataset
	// Rooms are impulse responses, in place of the simulated rooms. They are optional.
	Rooms []*dataset.Dataset
	Seed  uint64
	// Tail is DefaultTail when zero.
	Tail time.Duration
}

// Roles yields each role with its list of datasets, which may be empty.
func (o *Options) Roles(yield func(dataset.Role, *[]*dataset.Dataset) bool) {
	_ = yield(dataset.Positives, &o.Positives) && yield(dataset.Background, &o.Background) && yield(dataset.Noise, &o.Noise) &&
		yield(dataset.Negatives, &o.Negatives) && yield(dataset.Talkers, &o.Talkers) && yield(dataset.Rooms, &o.Rooms)
}

// Datasets lists those of all roles.
func (o *Options) Datasets() (all []*dataset.Dataset) {
	for _, sets := range o.Roles {
		all = append(all, *sets...)
	}
	return all
}

// A Plan assigns every clip to one segment. It is safe for concurrent use.
type Plan struct {
	opts       Options
	segments   []segment
	keywords   []piece // shuffled
	background []piece // shuffled
	noise      []piece
	negatives  []piece
	talkers    []piece
	// rooms is nil when the simulated ones serve.
	rooms *room.Set
	// skipped is what the listings could not use, and sifted what the sieve left out of each role.
	skipped []dataset.Skipped
	sifted  map[dataset.Role][]dataset.Skipped
}

type segment struct {
	role     dataset.Role
	pieces   []piece
	estimate int64 // samples
	// first is how many pieces of the role come before.
	first int
}

// A piece is a clip, or a part of a very long one.
type piece struct {
	set  *dataset.Dataset
	clip *dataset.Clip
	// from and length are in samples; a length of 0 is the whole clip.
	from, length int64
}

func (p piece) file() string { return p.set.File(*p.clip) }

// recordingName is the same for all the parts of a file.
func (p piece) recordingName() string { return p.set.File(dataset.Clip{Path: p.clip.Path}) }

// estimate guesses a whole file's length from its size. A wrong guess only makes a segment shorter or longer.
func (p piece) estimate() int64 {
	if p.length > 0 {
		return p.length
	}
	if _, length := p.clip.Part(); length > 0 {
		return length
	}
	return bitrate.Samples(p.clip.Path, p.clip.Size)
}

// New is [NewContext] for a program that does not interrupt it.
func New(opts Options) (*Plan, error) { return NewContext(context.Background(), opts) }

// NewContext makes the plan. It decodes every take, and the opening of every other
// clip, to leave out silent takes and copies.
func NewContext(ctx context.Context, opts Options) (*Plan, error) {
	err := opts.complete()
	if err != nil {
		return nil, err
	}
	p := &Plan{opts: opts, sifted: map[dataset.Role][]dataset.Skipped{}}
	if len(opts.Rooms) > 0 {
		if p.rooms, err = room.Open(ctx, opts.Rooms); err != nil {
			return nil, err
		}
		p.skipped = append(p.skipped, p.rooms.Skipped...)
	}
	p.keywords = p.list(opts.Positives)
	p.negatives = p.list(opts.Negatives)
	p.background = p.list(opts.Background)
	p.noise = p.list(opts.Noise)
	p.talkers = p.list(opts.Talkers)
	if err := p.sift(ctx); err != nil {
		return nil, err
	}
	if p.background, err = split(p.background); err != nil {
		return nil, err
	}
	switch {
	case len(p.keywords) == 0 && len(opts.Positives) > 0:
		return nil, dataset.Unusable(dataset.Positives, opts.Positives, p.sifted[dataset.Positives])
	case len(p.background) == 0:
		return nil, dataset.Unusable(dataset.Background, opts.Background, p.sifted[dataset.Background])
	case len(p.noise) == 0 && len(opts.Noise) > 0:
		return nil, dataset.Unusable(dataset.Noise, opts.Noise, p.sifted[dataset.Noise])
	case len(p.negatives) == 0 && len(opts.Negatives) > 0:
		return nil, dataset.Unusable(dataset.Negatives, opts.Negatives, p.sifted[dataset.Negatives])
	case len(p.talkers) == 0 && len(opts.Talkers) > 0:
		return nil, dataset.Unusable(dataset.Talkers, opts.Talkers, p.sifted[dataset.Talkers])
	}
	rng.Shuffle(rng.New(opts.Seed, "keywords"), p.keywords)
	rng.Shuffle(rng.New(opts.Seed, "background"), p.background)
	rng.Shuffle(rng.New(opts.Seed, "negatives"), p.negatives)
	rng.Shuffle(rng.New(opts.Seed, "talkers"), p.talkers)
	padding := leadLength + gapLength + audio.Samples(opts.Tail)
	p.divide(p.keywords, dataset.Positives, padding)
	p.divide(p.background, dataset.Background, 0)
	p.divide(p.negatives, dataset.Negatives, padding)
	return p, nil
}

func (p *Plan) list(sets []*dataset.Dataset) []piece {
	var pieces []piece
	for _, set := range sets {
		pieces = slices.Grow(pieces, len(set.Clips))
		p.skipped = append(p.skipped, set.Skipped...)
		for i := range set.Clips {
			pieces = append(pieces, piece{set: set, clip: &set.Clips[i]})
		}
	}
	return pieces
}

func (p piece) seemsLong() bool { return p.estimate() > longFile }

// split cuts very long clips into pieces of about a segment.
func split(clips []piece) ([]piece, error) {
	if !slices.ContainsFunc(clips, piece.seemsLong) {
		return clips, nil
	}
	pieces := make([]piece, 0, len(clips))
	for _, clip := range clips {
		var length int64
		if clip.seemsLong() {
			// A file that fails here fails again when rendered, and is reported then.
			var err error
			if length, err = clip.set.Length(*clip.clip); fault.Is(err) {
				return nil, fault.Stop(clip.file(), err)
			}
		}
		// A header may claim any length. No real file has this many samples to a byte.
		if length == 0 || length > 1000*clip.clip.Size {
			pieces = append(pieces, clip)
			continue
		}
		count := (length + segmentLength - 1) / segmentLength
		for i := range count {
			clip.from = length * i / count
			clip.length = length*(i+1)/count - clip.from
			pieces = append(pieces, clip)
		}
	}
	return pieces, nil
}

// divide cuts pieces into segments. padding is the audio added around each piece.
func (p *Plan) divide(pieces []piece, role dataset.Role, padding int64) {
	for first := 0; len(pieces) > 0; {
		var n int
		var length int64
		for ; n < len(pieces); n++ {
			next := pieces[n].estimate() + padding
			if n > 0 && length+next/2 > segmentLength {
				break
			}
			length += next
		}
		p.segments = append(p.segments, segment{role, pieces[:n], warmUpLength + length, first})
		first += n
		pieces = pieces[n:]
	}
}

// Segments is the number of segments. Those with keywords come first, and those with near misses last.
func (p *Plan) Segments() int { return len(p.segments) }

// Role says what a segment's clips are: positives, background or negatives.
func (p *Plan) Role(segment int) dataset.Role { return p.segments[segment].role }

// KeywordSegments is the number of segments with keywords.
func (p *Plan) KeywordSegments() (n int) {
	for n < len(p.segments) && p.segments[n].role == dataset.Positives {
		n++
	}
	return n
}

// Rooms returns those that the room effect plays clips in.
func (p *Plan) Rooms() *room.Set {
	if p.rooms == nil {
		return room.Simulated()
	}
	return p.rooms
}

// Estimate is the likely length of a segment, known without decoding it.
func (p *Plan) Estimate(segment int) time.Duration {
	return audio.Duration(p.segments[segment].estimate)
}

// Skipped lists the files that planning left out. Rendering may find more.
func (p *Plan) Skipped() []dataset.Skipped { return slices.Concat(p.skipped, p.Sifted()) }

// Sifted lists those of them that can be read, but are silent, copies, or positives in another role.
func (p *Plan) Sifted() []dataset.Skipped {
	return slices.Concat(p.sifted[dataset.Positives], p.sifted[dataset.Negatives], p.sifted[dataset.Background], p.sifted[dataset.Noise], p.sifted[dataset.Talkers])
}

// Options returns the options, with defaults filled in.
func (p *Plan) Options() Options { return p.opts }

// Hash identifies the segments' clean audio, as far as listings can tell.
// Near misses and what effects draw on are not part of it, so that they can be added to a run.
func (p *Plan) Hash() string {
	h := sha256.New()
	fmt.Fprintln(h, planVersion, p.opts.Seed, audio.Samples(p.opts.Tail))
	for _, s := range p.segments {
		if s.role == dataset.Negatives {
			break
		}
		fmt.Fprintln(h, s.role == dataset.Positives, len(s.pieces))
		for _, c := range s.pieces {
			fmt.Fprintf(h, "%s\x00%d %d %d\n", c.clip.Path, c.clip.Size, c.from, c.length)
			if from, length := c.clip.Part(); length > 0 {
				fmt.Fprintln(h, from, length)
			}
		}
	}
	return hex.EncodeToString(h.Sum(nil))
}
