package effect

import "github.com/piwwbench/piwwbench/audio"

// talkerDraws is how many stretches are tried for one in which the talker speaks during the clip.
const talkerDraws = 8

func init() {
	register(definition{
		name:     "talker",
		params:   []param{snrParam},
		uses:     Inputs{Speech: true},
		describe: func(v values) string { return "with someone else talking, " + againstVoice(v["snr"]) },
		start: func(v values, s *Segment) func(*Block) error {
			t := &talker{speech: s.Speech("talker"), snr: v["snr"]}
			return t.add
		},
	})
}

// talker mixes in speech that runs on through a segment, as a television's does.
type talker struct {
	speech  audio.Source
	snr     float64
	stretch []int16
}

func (t *talker) add(b *Block) (err error) {
	signal := centre(b.Samples[b.From:b.To], 0, b.To-b.From)
	if signal.peak == 0 {
		return nil
	}
	var under level
	for range talkerDraws {
		if t.stretch, err = audio.Append(t.stretch[:0], t.speech, len(b.Samples)); err != nil {
			return err
		}
		// Setting the level by a pause would make the talker shout before and after it.
		under = centre(t.stretch, b.From, b.To)
		speaking := peakOf(t.stretch) / 4
		if under.peak > speaking {
			break
		}
		under.peak = speaking
	}
	if under.peak > 0 && under.total > 0 {
		b.RMSSNR = mix(b.Samples, t.stretch, signal, under, t.snr)
		b.Mixed = true
	}
	return nil
}
