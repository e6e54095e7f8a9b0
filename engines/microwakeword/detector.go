package microwakeword

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"sort"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/internal/tflite"
	"github.com/piwwbench/piwwbench/engines/microwakeword/internal/frontend"
	"github.com/piwwbench/piwwbench/engines/microwakeword/internal/network"
)

// The hosts whose quantisers can be chosen.
const (
	pymicro = "pymicro"
	esphome = "esphome"
)

// A detector scores one stream.
type detector struct {
	features *frontend.Frontend
	// quantised is the model's input for each value of a feature.
	quantised [frontend.Limit]byte
	net       *network.Network
	// filled counts the values in the network's input.
	filled int

	// recent is a ring of the latest outputs; next is the oldest, and sum their total.
	recent    []int
	next, sum int
	full      bool
	// unsmoothed makes Process give each output as it is.
	unsmoothed bool
}

func newDetector(model []byte, m manifest, quantiser string) (*detector, error) {
	parsed, err := tflite.Parse(model)
	if err != nil {
		return nil, err
	}
	// Home Assistant's users keep both engines' models in files that look alike.
	const openWakeWordFeatures = 96
	if g := parsed.Subgraphs[0]; len(g.Inputs) == 1 {
		if shape := g.Tensors[g.Inputs[0]].Shape; len(shape) == 3 && shape[2] == openWakeWordFeatures {
			return nil, fmt.Errorf("input: shape %v is that of an openWakeWord head: try openwakeword:model=", shape)
		}
	}
	net, err := network.New(parsed)
	if err != nil {
		return nil, err
	}
	in, out := net.Input, net.Output
	if len(in.Shape) != 3 || in.Shape[0] != 1 || in.Shape[2] != frontend.Channels {
		return nil, fmt.Errorf("input: shape %v is not [1 ROWS %d]", in.Shape, frontend.Channels)
	}
	if len(out.Data) != 1 {
		return nil, fmt.Errorf("output: shape %v is not a single probability", out.Shape)
	}
	// Converters spread 0 to 1 over 256 steps, or 255.
	if lowest := min(out.Value(0), out.Value(0x80)); out.Zero != lowest || out.Scale < 1.0/257 || out.Scale > 1.0/254 {
		return nil, fmt.Errorf("output: scale %g and zero_point %d do not span the probabilities 0 to 1", out.Scale, out.Zero)
	}
	if quantiser == esphome && in.Type != tflite.Int8 {
		return nil, fmt.Errorf("%w: ESPHome's quantiser needs an input of int8, not %s", engines.ErrCannotRun, in.Type)
	}
	d := &detector{features: frontend.New(m.step * audio.SampleRate / 1000), net: net, recent: make([]int, m.window)}
	for feature := range d.quantised {
		if quantiser == esphome {
			d.quantised[feature] = byte(min((256*feature+333)/666-128, math.MaxInt8))
			continue
		}
		// pymicro-wakeword does not clamp, so the loudest features wrap around.
		v := float64(feature)*(10.0/256)/float64(in.Scale) + float64(in.Zero)
		d.quantised[feature] = byte(int32(min(math.RoundToEven(v), math.MaxInt32)))
	}
	return d, nil
}

// Process returns the score of an inference that ends in this frame.
func (d *detector) Process(frame []int16) (float64, error) {
	score := d.idle()
	for row, rest := d.features.Feed(frame); row != nil; row, rest = d.features.Feed(rest) {
		score = max(score, d.take(row))
	}
	return score, nil
}

// idle is the score of a frame in which no inference ends. It is below or at every other.
func (d *detector) idle() float64 {
	if d.unsmoothed {
		return engines.NoOutput
	}
	return 0
}

// take gives the score after a row.
func (d *detector) take(row *frontend.Row) float64 {
	output, ok := d.infer(row)
	switch {
	case !ok:
		return d.idle()
	case d.unsmoothed:
		return float64(output)
	}
	return d.smooth(output)
}

// infer adds a row to the input, and runs the network once that is full.
func (d *detector) infer(row *frontend.Row) (output int, ok bool) {
	in, out := d.net.Input, d.net.Output
	to := in.Data[d.filled:][:len(row)]
	for i, feature := range row {
		to[i] = d.quantised[feature]
	}
	if d.filled += len(row); d.filled < len(in.Data) {
		return 0, false
	}
	d.filled = 0
	d.net.Run()
	return int(out.Value(out.Data[0]) - out.Zero), true
}

// smooth returns the mean of the latest outputs, or 0 until there are enough of them.
func (d *detector) smooth(output int) float64 {
	d.sum += output - d.recent[d.next]
	d.recent[d.next] = output
	if d.next++; d.next == len(d.recent) {
		d.next, d.full = 0, true
	}
	if !d.full {
		return 0
	}
	return d.score(d.sum)
}

func (d *detector) score(sum int) float64 {
	return min(1, float64(sum)*float64(d.net.Output.Scale)/float64(len(d.recent)))
}

func (d *detector) Close() error { return nil }

const (
	leastSettings = 64
	// lowestSetting ends the sweep. Every score above it is stored.
	lowestSetting = 0.05
)

// sweep returns falling thresholds, evenly spaced in logit, and the cutoff.
// Scores lie on a grid, and no two thresholds fall in the same gap of it.
func (d *detector) sweep(cutoff float64) []float64 {
	top := 255 * len(d.recent)
	// level is the least sum of outputs that reaches a setting.
	level := func(setting float64) int {
		return sort.Search(top+1, func(sum int) bool { return d.score(sum) >= setting })
	}
	logit := func(p float64) float64 { return math.Log(p / (1 - p)) }
	low, high := logit(lowestSetting), logit(min(d.score(top), 255.0/256))

	settings := map[int]float64{}
	for points := leastSettings; len(settings) < leastSettings; points++ {
		clear(settings)
		for i := range points {
			p := 1 / (1 + math.Exp(-low-(high-low)*float64(i)/float64(points-1)))
			// Rounding down keeps the highest within reach. The excess absorbs the error of Exp.
			p = math.Floor(p*1e4+1e-6) / 1e4
			settings[level(p)] = p
		}
	}
	settings[level(cutoff)] = cutoff
	sweep := slices.Sorted(maps.Values(settings))
	slices.Reverse(sweep)
	return sweep
}
