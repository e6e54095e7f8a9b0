package corpus

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/corpus/internal/spool"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/effect"
	"github.com/piwwbench/piwwbench/audio/internal/fault"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/internal/rng"
)

// A Span is the part of a segment that belongs to one clip, in samples. A
// background clip has one for each stretch between its digital silences.
type Span struct {
	File  string `json:"file"`
	Start int64  `json:"start"`
	End   int64  `json:"end"`
	// Offset is where in the file the span starts. It is not zero for the
	// later pieces of a very long file, or after a silence.
	Offset int64 `json:"offset,omitempty"`
	// Silent is the digital silence that ends a background span. It adds no hours,
	// but a late detection of the sound before it is still a false alarm.
	Silent int64 `json:"silent,omitempty"`

	// Speaker is empty unless the clip's table or layout says who speaks.
	Speaker string `json:"speaker,omitempty"`
	// Dataset is a background clip's place among the background datasets, from 1.
	Dataset int `json:"dataset,omitempty"`
	// WordEnd is an estimate of where in the segment a keyword ends, or 0.
	WordEnd int64 `json:"word_end,omitempty"`
	// Clarity is the C50 of the room that a keyword or a near miss was played in, if any.
	Clarity *float64 `json:"clarity_db,omitempty"`
}

// Heard is the number of samples that a background span adds to the hours.
func (s Span) Heard() int64 { return s.End - s.Start - s.Silent }

// Labels says what a segment holds. Audio outside its spans is unscored.
type Labels struct {
	// Keywords are the windows: each a clip and its tail.
	Keywords []Span `json:"keywords,omitempty"`
	// Scenes name the noise under keywords, and Columns are what their tables say. Both go by the index
	// in Keywords, and in a segment of near misses Columns go by the index in Negatives.
	Scenes  map[int]string            `json:"scenes,omitempty"`
	Columns map[int]map[string]string `json:"columns,omitempty"`
	// Negatives are the windows of near misses, which lie as keywords do.
	Negatives []Span `json:"negatives,omitempty"`
	// Background are the scored background clips, which lie end to end.
	Background []Span `json:"background,omitempty"`
	// Silence is the number of samples in those clips that are digital silence.
	Silence int64             `json:"silence,omitempty"`
	Skipped []dataset.Skipped `json:"skipped,omitempty"`
	// Cut names the interrupted recordings among the background and the noise, of which all that is there is used.
	Cut     []string `json:"cut,omitempty"`
	Samples int64    `json:"samples"`
	// Hash identifies the segment's samples.
	Hash string `json:"sha256"`
	// Mixes counts the scored clips that got noise or a talker, and RMSSNRSum adds up
	// their signal-to-noise ratios by RMS level, in decibels.
	Mixes     int     `json:"mixes,omitempty"`
	RMSSNRSum float64 `json:"rms_snr_sum,omitempty"`
}

// A Segment is rendered audio with its labels. It must be closed.
type Segment struct {
	Labels
	samples *spool.Spool
}

// Source returns a new reader of the whole segment. Several may run at once.
func (s *Segment) Source() audio.Source { return s.SourceFrom(0) }

// SourceFrom returns a new reader that starts at a sample.
func (s *Segment) SourceFrom(sample int64) audio.Source { return s.samples.ReaderFrom(sample) }

// Close frees the audio.
func (s *Segment) Close() error { return s.samples.Close() }

// Render decodes and mixes one segment. A clip that cannot be read is listed
// in the labels and takes no time in the audio. A failure of the machine, such
// as a full disk, is an error: the same segment must always have the same audio.
// The condition is an [effect.Condition] or a [Condition].
func (p *Plan) Render(ctx context.Context, index int, condition fmt.Stringer) (*Segment, error) {
	named := effect.Condition(condition.String())
	effects := &effect.Segment{Seed: p.opts.Seed, Index: index, Noise: p.noiseClips()}
	if effect.Uses(named).Rooms {
		effects.Rooms = p.Rooms()
	}
	var streams []*speech
	defer func() {
		for _, s := range streams {
			s.close()
		}
	}()
	effects.Speech = func(purpose string) audio.Source {
		streams = append(streams, p.speech(effects, purpose))
		return streams[len(streams)-1]
	}
	apply, err := named.Start(effects)
	if err != nil {
		return nil, err
	}
	samples, err := spool.New()
	if err != nil {
		return nil, err
	}
	r := &renderer{
		plan:   p,
		out:    &Segment{samples: samples},
		filler: &filler{plan: p, next: int(rng.New(p.opts.Seed, fmt.Sprint("filler ", index)).Below(int64(len(p.background))))},
		apply:  apply,
	}
	defer r.filler.close()
	if err = r.render(ctx, p.segments[index]); err == nil {
		// Only now, because a long clip that fails late is taken back out.
		r.out.Hash, err = samples.Hash()
	}
	if err != nil {
		_ = samples.Close()
		return nil, err
	}
	r.out.Skipped = append(r.out.Skipped, effects.Skipped...)
	r.out.Cut = append(r.out.Cut, effects.Cut...)
	slices.Sort(r.out.Cut)
	r.out.Cut = slices.Compact(r.out.Cut)
	r.out.Samples = samples.Len()
	return r.out, nil
}

func (p *Plan) noiseClips() []effect.Clip {
	clips := make([]effect.Clip, len(p.noise))
	for i, c := range p.noise {
		clips[i] = effect.Clip{Set: c.set, Clip: c.clip}
	}
	return clips
}

type renderer struct {
	plan   *Plan
	out    *Segment
	filler *filler
	apply  func(*effect.Block) error
	block  []int16
	role   dataset.Role
	// clip counts the pieces of that role.
	clip int
}

func (r *renderer) render(ctx context.Context, s segment) error {
	r.role = s.role
	r.clip = s.first
	warmUp, err := audio.Append(nil, r.filler, warmUpLength)
	if err != nil {
		return err
	}
	if _, err := r.write(effect.Block{Place: "warm-up", Samples: warmUp, To: len(warmUp)}); err != nil {
		return err
	}
	add := r.addBackground
	if s.role != dataset.Background {
		add = r.addKeyword
	}
	for i, p := range s.pieces {
		if err := ctx.Err(); err != nil {
			return err
		}
		r.clip = s.first + i
		if err := add(strconv.Itoa(i), p); err != nil {
			return err
		}
	}
	if s.role == dataset.Negatives {
		r.out.Negatives = r.out.Keywords
		r.out.Keywords = nil
		r.out.Scenes = nil
	}
	return nil
}

// write applies the condition to a block, and appends it.
func (r *renderer) write(b effect.Block) (effect.Block, error) {
	b.Clip = r.clip
	if err := r.apply(&b); err != nil {
		return b, err
	}
	return b, r.out.samples.Write(b.Samples)
}

func (r *renderer) count(b effect.Block) {
	if b.Mixed {
		r.out.Mixes++
		r.out.RMSSNRSum += b.RMSSNR
	}
}

// skip lists a bad clip. It returns an error if the machine is to blame.
func (r *renderer) skip(p piece, err error) error {
	if err := fault.Stop(p.file(), err); err != nil {
		return err
	}
	reason := err.Error()
	if p.length > 0 {
		reason = fmt.Sprintf("from %.0f s to %.0f s: %s", audio.Seconds(p.from), audio.Seconds(p.from+p.length), reason)
	}
	r.out.Skipped = append(r.out.Skipped, dataset.Skipped{File: p.file(), Reason: reason})
	return nil
}

func (r *renderer) addKeyword(place string, p piece) (err error) {
	// The lead is taken first so that a bad clip changes no other clip's lead.
	if r.block, err = audio.Append(r.block[:0], r.filler, leadLength); err != nil {
		return err
	}
	clip, err := p.set.Load(*p.clip, MaxKeyword)
	if err != nil {
		return r.skip(p, err)
	}
	const from = leadLength + gapLength
	r.block = append(r.block, make([]int16, gapLength)...)
	r.block = append(r.block, clip...)
	r.block = append(r.block, make([]int16, audio.Samples(r.plan.opts.Tail))...)
	start := r.out.samples.Len() + from
	var end int
	if d := p.clip.Details; d == nil || d.Columns[dataset.FollowedByColumn] == "" {
		end = wordEnd(clip)
	}
	b := effect.Block{Place: place, Samples: r.block, From: from, To: from + len(clip)}
	if end > 0 && r.role == dataset.Positives {
		b.WordEnd = from + end
	}
	m, err := r.write(b)
	r.count(m)
	span := Span{File: p.file(), Speaker: p.clip.Speaker(), Start: start, End: r.out.samples.Len(), Clarity: m.Clarity}
	if end > 0 {
		span.WordEnd = start + int64(end)
	}
	if d := p.clip.Details; d != nil && len(d.Columns) > 0 {
		put(&r.out.Columns, len(r.out.Keywords), d.Columns)
	}
	if m.Scene != "" {
		put(&r.out.Scenes, len(r.out.Keywords), m.Scene)
	}
	r.out.Keywords = append(r.out.Keywords, span)
	return err
}

// put leaves a map nil until it holds something, as it is after a trip through JSON.
func put[V any](m *map[int]V, key int, value V) {
	if *m == nil {
		*m = map[int]V{}
	}
	(*m)[key] = value
}

func (r *renderer) addBackground(place string, p piece) error {
	reader, err := p.open()
	if err != nil {
		return r.skip(p, err)
	}
	defer reader.Close()
	start := r.out.samples.Len()
	var mixes []effect.Block
	var silence pcm.SilenceFinder
	var fatal error
	err = readBlocks(reader, &r.block, func(block []int16) error {
		silence.Add(block)
		var m effect.Block
		m, fatal = r.write(effect.Block{Place: fmt.Sprint(place, " ", len(mixes)), Samples: block, To: len(block)})
		mixes = append(mixes, m)
		return fatal
	})
	if fatal != nil {
		return fatal
	}
	if err != nil {
		r.out.samples.Truncate(start)
		return r.skip(p, err)
	}
	for _, m := range mixes {
		r.count(m)
	}
	if reader.Cut() {
		r.out.Cut = append(r.out.Cut, p.recordingName())
	}
	whole := Span{File: p.file(), Speaker: p.clip.Speaker(), Start: start, End: r.out.samples.Len(), Offset: p.from, Dataset: 1 + slices.Index(r.plan.opts.Background, p.set)}
	silences, _ := silence.Finish()
	r.scoreAround(whole, silences)
	return nil
}

// scoreAround labels a background clip. Beyond its first second a silence is not
// scored, so that it gives neither hours nor, with noise over it, false alarms.
func (r *renderer) scoreAround(whole Span, silences []pcm.Stretch) {
	rest := whole
	for _, s := range silences {
		span := rest
		span.Silent = min(s.End-s.Start, pcm.LongestPause)
		span.End = whole.Start + s.Start + span.Silent
		r.out.Background = append(r.out.Background, span)
		r.out.Silence += s.End - s.Start
		rest.Start = whole.Start + s.End
		rest.Offset = whole.Offset + s.End
	}
	if rest.Start < rest.End {
		r.out.Background = append(r.out.Background, rest)
	}
}
