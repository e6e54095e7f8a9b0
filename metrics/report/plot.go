package report

import (
	"bytes"
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/piwwbench/piwwbench/metrics"
)

// Each engine differs in colour, marker and dashes, so that colour is never the only clue.
var (
	// Okabe and Ito's palette for colour-blind readers.
	colours = []color.NRGBA{{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {90, 90, 90, 255}, {204, 121, 167, 255}, {230, 159, 0, 255}, {86, 180, 233, 255}}
	markers = []draw.GlyphDrawer{draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}, draw.CrossGlyph{}, draw.RingGlyph{}, draw.SquareGlyph{}, draw.TriangleGlyph{}, draw.PlusGlyph{}}
	dashes  = [][]vg.Length{nil, {6, 2}, {2, 2}, {6, 2, 1, 2}, {10, 3}}
)

func styleOf(engine int) (draw.LineStyle, draw.GlyphStyle) {
	c := colours[engine%len(colours)]
	return draw.LineStyle{Color: c, Width: 1.3, Dashes: dashes[engine%len(dashes)]},
		draw.GlyphStyle{Color: c, Radius: 2.8, Shape: markers[engine%len(markers)]}
}

// logFromZero is a scale that is linear below its value and logarithmic above.
// The interesting figures are small, and often exactly zero.
type logFromZero float64

func (knee logFromZero) Normalize(low, high, x float64) float64 {
	f := func(v float64) float64 { return math.Asinh(v / float64(knee)) }
	return (f(x) - f(low)) / (f(high) - f(low))
}

func newPlot() *plot.Plot {
	p := plot.New()
	sans := font.Font{Typeface: "Liberation", Variant: "Sans", Size: 10}
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font = sans, sans
		axis.Label.Padding = 5
	}
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{230}, color.Gray{230}
	p.Add(grid)
	return p
}

func missRateAxis(a *plot.Axis) {
	a.Label.Text, a.Min, a.Max, a.Scale = "Miss rate", 0, 1, logFromZero(0.02)
	var ticks plot.ConstantTicks
	for _, v := range []float64{0, 1, 2, 5, 10, 20, 50, 100} {
		ticks = append(ticks, plot.Tick{Value: v / 100, Label: fmt.Sprintf("%g%%", v)})
	}
	a.Tick.Marker = ticks
}

// falseAlarmAxis is the same in every plot of a run. It shows at least one
// point of every curve, and otherwise stops before hopeless settings squeeze
// the useful ones.
func falseAlarmAxis(a *plot.Axis, r *metrics.Results) {
	knee := math.Pow(10, math.Floor(math.Log10(slices.Min(r.Options.Targets))))
	reach := max(100*slices.Max(r.Options.Targets), 10*3600/r.Corpus.BackgroundSeconds)
	for _, c := range r.Curves {
		least := math.Inf(1)
		for _, p := range c.Points {
			least = min(least, p.FalseAlarmsPerHour)
		}
		reach = max(reach, 2*least)
	}
	ticks := plot.ConstantTicks{{Value: 0, Label: "0"}}
	for v := knee; v < 9.99*reach; v *= 10 {
		ticks = append(ticks, plot.Tick{Value: v, Label: number(v)})
	}
	a.Label.Text, a.Min, a.Max, a.Scale, a.Tick.Marker = "False alarms per hour", 0, ticks[len(ticks)-1].Value, logFromZero(knee/2), ticks
}

// rocPlot draws the curves of one condition.
func rocPlot(r *metrics.Results, condition string) ([]byte, error) {
	p := newPlot()
	falseAlarmAxis(&p.X, r)
	edge := p.X.Max
	for _, target := range r.Options.Targets {
		p.Add(&plotter.Line{
			XYs:       plotter.XYs{{X: target, Y: 0}, {X: target, Y: 1}},
			LineStyle: draw.LineStyle{Color: color.Gray{120}, Width: 0.7, Dashes: []vg.Length{1, 2}},
		})
	}
	for _, c := range r.CurvesIn(condition) {
		var xys plotter.XYs
		for _, point := range c.Points {
			// The step to a point past the edge would be drawn at the edge, where it is not.
			if point.FalseAlarmsPerHour <= edge {
				xys = append(xys, plotter.XY{X: point.FalseAlarmsPerHour, Y: point.MissRate})
			}
		}
		points, err := plotter.NewScatter(xys)
		if err != nil {
			return nil, err
		}
		line := &plotter.Line{XYs: frontier(xys), StepStyle: plotter.PostStep}
		line.LineStyle, points.GlyphStyle = styleOf(engineIndex(r, c.Engine))
		p.Add(line, points)
	}
	missRateAxis(&p.Y)
	falseAlarmAxis(&p.X, r) // again, since adding data has moved it
	return svg(380, 280, func(c draw.Canvas) { p.Draw(draw.Crop(c, 0, -6, 0, -6)) })
}

// frontier gives the lowest miss rate at or under each false-alarm rate. Drawn
// as steps it reads the same as the table; a slope would promise points between
// settings that nobody measured.
func frontier(points plotter.XYs) plotter.XYs {
	steps := slices.Clone(points)
	slices.SortFunc(steps, func(a, b plotter.XY) int { return cmp.Or(cmp.Compare(a.X, b.X), cmp.Compare(b.Y, a.Y)) })
	for i := 1; i < len(steps); i++ {
		steps[i].Y = min(steps[i].Y, steps[i-1].Y)
	}
	return steps
}

// key draws an engine's line and marker, for a legend.
func key(engine int) ([]byte, error) {
	line, glyph := styleOf(engine)
	return svg(30, 9, func(c draw.Canvas) {
		c.StrokeLine2(line, c.Min.X, c.Center().Y, c.Max.X, c.Center().Y)
		c.DrawGlyph(glyph, c.Center())
	})
}

func engineIndex(r *metrics.Results, label string) int {
	return max(0, slices.IndexFunc(r.Engines, func(e metrics.Engine) bool { return e.Engine == label }))
}

// svg returns an svg element that can stand inside a page.
func svg(width, height vg.Length, paint func(draw.Canvas)) ([]byte, error) {
	canvas := vgsvg.New(width, height)
	paint(draw.New(canvas))
	var b bytes.Buffer
	if _, err := canvas.WriteTo(&b); err != nil {
		return nil, err
	}
	element := b.Bytes()[max(0, bytes.Index(b.Bytes(), []byte("<svg"))):]
	return bytes.ReplaceAll(element, []byte("font-family:Liberation Sans"), []byte("font-family:Liberation Sans,Arial,sans-serif")), nil
}
