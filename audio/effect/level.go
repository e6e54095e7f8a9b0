package effect

import (
	"fmt"
	"math"

	"github.com/piwwbench/piwwbench/audio/pcm"
)

func init() {
	register(definition{
		name:   "level",
		params: []param{{name: "db", fallback: -20, min: -60, max: 40}},
		describe: func(v values) string {
			if v["db"] > 0 {
				return fmt.Sprintf("on a microphone that is %g dB louder, and clips", v["db"])
			}
			return fmt.Sprintf("on a microphone that is %g dB quieter", math.Abs(v["db"]))
		},
		start: func(v values, _ *Segment) func(*Block) error {
			gain := float32(math.Pow(10, v["db"]/20))
			return func(b *Block) error {
				amplify(b, gain)
				return nil
			}
		},
	})
}

// amplify rounds and clips as a sound card does.
func amplify(b *Block, gain float32) {
	// An offset is not sound, and amplified it would use up the headroom.
	for _, recording := range [][]int16{withoutZeros(b.Samples[:b.From]), b.Samples[b.From:b.To]} {
		centre(recording, 0, len(recording))
	}
	for i, s := range b.Samples {
		b.Samples[i] = pcm.Quantize(gain * float32(s))
	}
}
