package inspect

import (
	"context"
	"crypto/sha256"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/pcm"
)

// A clip is clipped when one sample in clippedShare, and minClipped in all,
// reach clippedLevel. That is 99% of full scale, as resampling ripples a flat top.
const (
	clippedLevel = 32440
	clippedShare = 1000
	minClipped   = 3
)

// A finding is what decoding one clip showed.
type finding struct {
	// samples leaves out the digital silence that adds no hours to a background.
	samples              int64
	digest               digest
	err                  error
	silent, clipped, cut bool
}

// examineTake judges a recording of one utterance as a run does.
func examineTake(set *dataset.Dataset, c dataset.Clip) finding {
	take, err := set.Load(c, corpus.MaxKeyword)
	if err != nil {
		return finding{err: err}
	}
	sum, samples := sha256.Sum256(pcm.Bytes(take)), int64(len(take))
	return finding{samples: samples, digest: digest(sum[:]), silent: pcm.Silent(take), clipped: isClipped(atLimit(take), samples)}
}

// examineRecording reads background or noise, which may last hours, a block at a time.
func examineRecording(ctx context.Context, set *dataset.Dataset, c dataset.Clip) finding {
	dec, err := set.Open(c)
	if err != nil {
		return finding{err: err}
	}
	defer dec.Close()
	hash := sha256.New()
	var silence pcm.SilenceFinder
	var samples, loud int64
	var block []int16
	for ctx.Err() == nil {
		if block, err = audio.Append(block[:0], dec, audio.SampleRate); err != nil {
			return finding{err: err}
		}
		if len(block) == 0 {
			break
		}
		hash.Write(pcm.Bytes(block))
		silence.Add(block)
		samples += int64(len(block))
		loud += atLimit(block)
	}
	if samples == 0 {
		return finding{err: dataset.ErrNoAudio}
	}
	f := finding{samples: samples, digest: digest(hash.Sum(nil)), clipped: isClipped(loud, samples), cut: dec.Cut()}
	silences, soundless := silence.Finish()
	for _, s := range silences {
		f.samples -= s.End - s.Start
	}
	f.silent = soundless
	return f
}

func atLimit(samples []int16) (n int64) {
	for _, s := range samples {
		if s >= clippedLevel || s <= -clippedLevel {
			n++
		}
	}
	return n
}

func isClipped(atLimit, samples int64) bool { return atLimit >= max(minClipped, samples/clippedShare) }
