package effect

import (
	"math"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/pcm"
)

const (
	// commandPause is between the word's estimated end and the command, and spares a soft last syllable.
	commandPause = audio.SampleRate / 20
	// commandSearch is how much speech is looked through for the start of a word.
	commandSearch = 3 * audio.SampleRate
)

func init() {
	register(definition{
		name:       "command",
		uses:       Inputs{Speech: true},
		partOfWord: true,
		describe:   func(values) string { return "with a command straight after the word" },
		start: func(_ values, s *Segment) func(*Block) error {
			speech := s.Speech("command")
			return func(b *Block) error { return addCommand(b, speech) }
		},
	})
}

// addCommand lays speech over all that follows the word, as loud as the word. It cuts nothing, since the word's end is an estimate.
func addCommand(b *Block, speech audio.Source) error {
	if b.WordEnd == 0 {
		return nil
	}
	word := centre(b.Samples[b.From:b.To], 0, b.To-b.From)
	after := b.Samples[min(len(b.Samples), b.WordEnd+commandPause):]
	stretch, err := audio.Append(nil, speech, commandSearch+len(after))
	if err != nil {
		return err
	}
	centre(stretch, 0, len(stretch))
	stretch = stretch[speechOnset(stretch[:commandSearch]):]
	// The opening sets the level, because that is what an engine hears while it decides.
	opening := max(peakOf(stretch[:min(len(stretch), audio.SampleRate)]), peakOf(stretch)/4)
	if opening == 0 {
		return nil
	}
	gain := float32(math.Sqrt(float64(word.peak) / float64(opening)))
	for i, s := range after {
		after[i] = pcm.Quantize(float32(s) + float32(gain*float32(stretch[i])))
	}
	return nil
}

// speechOnset is the start of the loudest syllable's stretch of speech: the last frame before it that is 20 dB quieter.
func speechOnset(speech []int16) int {
	const frame = audio.SampleRate / 100
	levels := pcm.Levels(speech, frame)
	var at int
	for i, l := range levels {
		if l.Energy() > levels[at].Energy() {
			at = i
		}
	}
	quiet := levels[at].Energy() / 100
	for at > 0 && levels[at].Energy() > quiet {
		at--
	}
	return at * frame
}
