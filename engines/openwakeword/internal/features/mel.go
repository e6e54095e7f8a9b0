package features

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/piwwbench/piwwbench/engines/openwakeword/internal/onnx"
)

const frame, hop, bins = 512, 160, frame/2 + 1

// melOperators is the graph that Mel stands in for: each operator, and the earlier ones that it reads.
var melOperators = []struct {
	op    string
	reads []int
}{
	{"Unsqueeze", nil}, {"Conv", []int{0}}, {"Conv", []int{0}},
	{"Unsqueeze", []int{1}}, {"Transpose", []int{3}}, {"Unsqueeze", []int{2}}, {"Transpose", []int{5}},
	{"Pow", []int{4}}, {"Pow", []int{6}}, {"Add", []int{7, 8}}, {"MatMul", []int{9}},
	{"Clip", []int{10}}, {"Log", []int{11}}, {"Mul", []int{12}}, {"Div", []int{13}}, {"Sub", []int{14}},
	{"ReduceMax", []int{15}}, {"Sub", []int{16}}, {"Cast", []int{17}}, {"Clip", []int{15, 18}},
}

// Mel computes a mel spectrogram in decibels. The file does the Fourier
// transform as a convolution; an FFT gives the same for a small part of the work.
type Mel struct {
	window [frame]float32
	bands  [Bands]band
	// A power p becomes scale ln(max(p, least)) - offset, and at least depth under the largest in the call.
	least, scale, offset, depth float64

	fft *fft
	// spectrum ends with the last bin that any band weighs.
	spectrum []float32
}

// A band weighs consecutive bins.
type band struct {
	first   int
	weights []float32
}

// NewMel reads melspectrogram.onnx.
func NewMel(model *onnx.Model) (*Mel, error) {
	c, err := newChain(model.Graph)
	if err != nil {
		return nil, err
	}
	if err := checkMelOperators(c.nodes); err != nil {
		return nil, err
	}
	m := &Mel{fft: newFFT()}
	if err := cmp.Or(m.readWindow(c), m.readBands(c)); err != nil {
		return nil, err
	}
	k := map[int]float64{}
	for _, i := range []int{7, 8, 11, 13, 14, 15, 17} {
		v, err := c.scalar(c.nodes[i])
		if err != nil {
			return nil, err
		}
		k[i] = float64(v)
	}
	if k[7] != 2 || k[8] != 2 {
		return nil, errors.New("its operator Pow does not square")
	}
	m.least, m.scale, m.offset, m.depth = k[11], k[13]/k[14], k[15], k[17]
	return m, nil
}

func checkMelOperators(nodes []onnx.Node) error {
	if len(nodes) != len(melOperators) {
		return fmt.Errorf("it has %d operators, where openWakeWord's mel spectrogram has %d", len(nodes), len(melOperators))
	}
	for i, want := range melOperators {
		n := nodes[i]
		same := n.Op == want.op && len(n.Inputs) >= len(want.reads)
		for j, source := range want.reads {
			same = same && n.Inputs[j] == nodes[source].Outputs[0]
		}
		if !same {
			return fmt.Errorf("its operator %q is not the %s that openWakeWord's mel spectrogram has there", n.Op, want.op)
		}
	}
	return nil
}

func (m *Mel) readWindow(c chain) error {
	var weights [2][]float32
	for part, n := range c.nodes[1:3] {
		t, err := c.constant(n, 1, bins, 1, frame)
		if err := cmp.Or(err, expect(n, "strides", 1, hop), expect(n, "pads", 0, 0, 0), expect(n, "dilations", 1, 1)); err != nil {
			return err
		}
		if len(n.Inputs) > 2 {
			return errors.New("its operator Conv has a bias")
		}
		weights[part] = t.Data
	}
	var sin, cos [frame]float64
	for i := range frame {
		m.window[i] = weights[0][i] // the cosine of bin 0 is 1
		sin[i], cos[i] = math.Sincos(-2 * math.Pi * float64(i) / frame)
	}
	for i := range bins * frame {
		w, turn := float64(m.window[i%frame]), i/frame*(i%frame)%frame
		if near := math.Abs(float64(weights[0][i])-w*cos[turn])+math.Abs(float64(weights[1][i])-w*sin[turn]) < 1e-5; !near {
			return errors.New("the weights of its operator Conv are not a windowed Fourier transform")
		}
	}
	return nil
}

func (m *Mel) readBands(c chain) error {
	t, err := c.constant(c.nodes[10], 1, bins, Bands)
	if err != nil {
		return err
	}
	for b := range m.bands {
		weights := make([]float32, bins)
		first, end := bins, 0
		for bin := range weights {
			if weights[bin] = t.Data[bin*Bands+b]; weights[bin] != 0 {
				first, end = min(first, bin), bin+1
			}
		}
		first = min(first, end)
		m.bands[b] = band{first, slices.Clone(weights[first:end])}
		m.spectrum = make([]float32, max(len(m.spectrum), end))
	}
	return nil
}

// Rows is the number of mel rows in a number of samples.
func Rows(samples int) int { return (samples-frame)/hop + 1 }

// Compute fills out with the rows of samples. Quiet values are raised towards
// the loudest of the call, so how audio is cut into calls changes the result.
func (m *Mel) Compute(samples, out []float32) error {
	m.floor(out, m.decibels(samples, out))
	return nil
}

// Unfloored is the first half of Compute, in which each row depends only on its own samples.
func (m *Mel) Unfloored(samples, out []float32) { m.decibels(samples, out) }

// Floor is the second half of Compute, for rows that may come from several calls of Unfloored.
func (m *Mel) Floor(rows []float32) { m.floor(rows, float64(slices.Max(rows))) }

func (m *Mel) decibels(samples, out []float32) (loudest float64) {
	loudest = math.Inf(-1)
	for row := range Rows(len(samples)) {
		m.fft.power((*[frame]float32)(samples[row*hop:]), &m.window, m.spectrum)
		for b, band := range &m.bands {
			var power float32
			for i, p := range m.spectrum[band.first:][:len(band.weights)] {
				power += band.weights[i] * p
			}
			decibels := m.scale*math.Log(max(float64(power), m.least)) - m.offset
			out[row*Bands+b], loudest = float32(decibels), max(loudest, decibels)
		}
	}
	return loudest
}

func (m *Mel) floor(rows []float32, loudest float64) {
	for i, v := range rows {
		rows[i] = max(v, float32(loudest-m.depth))
	}
}
