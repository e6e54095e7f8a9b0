package effect

import (
	"fmt"
	"math"
	"slices"

	"github.com/piwwbench/piwwbench/audio/pcm"
)

const snrFrame = 512

// snrParam is the energy of a clip's loudest frame over that of the audio that is mixed in under it, in decibels.
var snrParam = param{name: "snr", fallback: 10, min: -40, max: 60}

// againstVoice says an SNR in words.
func againstVoice(snr float64) string {
	switch {
	case snr > 0:
		return fmt.Sprintf("%g dB quieter than the voice", snr)
	case snr < 0:
		return fmt.Sprintf("%g dB louder than the voice", -snr)
	}
	return "as loud as the voice"
}

// A level is the energy of a stretch's loudest whole frame, or of all of a shorter one, and that of the whole.
type level struct {
	peak  int64
	total float64
}

func peakOf(samples []int16) (peak int64) {
	for frame := range slices.Chunk(samples, snrFrame) {
		if len(frame) == min(snrFrame, len(samples)) {
			peak = max(peak, pcm.Energy(frame))
		}
	}
	return peak
}

// centre takes the DC offset out of samples, and returns the level of samples[from:to].
// An offset that moves that level by under 0.1 dB stays, since stored runs depend on the samples.
func centre(samples []int16, from, to int) level {
	const negligible = 50 // times less energy than the loudest frame has
	part := samples[from:to]
	peak := peakOf(part)
	if offset := pcm.Offset(samples); negligible*int64(offset)*int64(offset)*int64(min(snrFrame, len(part))) > peak {
		pcm.Subtract(samples, offset)
		peak = peakOf(part)
	}
	total := pcm.LevelOf(part).Energy()
	if total == 0 {
		return level{}
	}
	return level{peak, total}
}

// mix adds noise to samples in place and returns the resulting SNR by RMS
// level. The levels are of the stretch that sets the gain, and neither may be silent.
//
// The gain is rounded to float32 and each product explicitly, so that every
// architecture produces the same samples.
func mix(samples, noise []int16, signal, under level, snr float64) float64 {
	ratio := float64(signal.peak) / float64(under.peak)
	gain := float32(math.Sqrt(ratio) * math.Pow(10, -snr/20))
	rmsSNR := 10*math.Log10(signal.total/under.total) - 20*math.Log10(float64(gain))

	noise = noise[:len(samples)]
	peak := float32(math.MaxInt16)
	for i, s := range samples {
		if v := float32(s) + float32(gain*float32(noise[i])); v > peak {
			peak = v
		} else if -v > peak {
			peak = -v
		}
	}
	scale := math.MaxInt16 / peak
	for i, s := range samples {
		samples[i] = pcm.Quantize(scale * (float32(s) + float32(gain*float32(noise[i]))))
	}
	return rmsSNR
}
