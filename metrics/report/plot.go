package report

import (
	"fmt"
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/piwwbench/piwwbench/metrics/stats"
)

// Each engine differs in colour, marker and dashes, so that colour is never the only clue.
var (
	// Okabe and Ito's palette for colour-blind readers.
	colours = []color.NRGBA{{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {90, 90, 90, 255}, {204, 121, 167, 255}, {230, 159, 0, 255}, {86, 180, 233, 255}}
	markers = []polygon{{12, 0, false}, {4, 45, false}, {3, 90, false}, {4, 0, true}, {12, 0, true}, {3, -90, true}, {4, 0, false}, {4, 45, true}}
	dashes  = [][]vg.Length{nil, {6, 2}, {2, 2}, {6, 2, 1, 2}, {10, 3}, {1, 3}, {4, 4}}
)

// A polygon is a marker. A hollow one hides the line behind it, so it is not taken for a filled one.
type polygon struct {
	corners int
	degrees float64
	hollow  bool
}

func (g polygon) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, at vg.Point) {
	// Fewer corners need a longer reach to look as large.
	reach := style.Radius * vg.Length(0.8+1.4/float64(g.corners))
	var outline vg.Path
	for i := range g.corners {
		sin, cos := math.Sincos(g.degrees*math.Pi/180 + 2*math.Pi*float64(i)/float64(g.corners))
		corner := at.Add(vg.Point{X: reach * vg.Length(cos), Y: reach * vg.Length(sin)})
		if i == 0 {
			outline.Move(corner)
		} else {
			outline.Line(corner)
		}
	}
	outline.Close()
	if g.hollow {
		c.SetColor(color.White)
	}
	c.Fill(outline)
	if g.hollow {
		c.SetLineStyle(draw.LineStyle{Color: style.Color, Width: 1.2})
		c.Stroke(outline)
	}
}

func styleOf(engine int) (draw.LineStyle, draw.GlyphStyle) {
	c := colours[engine%len(colours)]
	return draw.LineStyle{Color: c, Width: 1.5, Dashes: dashes[engine%len(dashes)]},
		draw.GlyphStyle{Color: c, Radius: 4.2, Shape: markers[engine%len(markers)]}
}

// logFromZero is a scale that is linear below its value and logarithmic above.
// The interesting figures are small, and often exactly zero.
type logFromZero float64

func (knee logFromZero) Normalize(low, high, x float64) float64 {
	f := func(v float64) float64 { return math.Asinh(v / float64(knee)) }
	return (f(x) - f(low)) / (f(high) - f(low))
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

func newPlot() *plot.Plot {
	p := plot.New()
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font = sans(11), sans(11)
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

// A mark is an engine's marker, with a line across an interval in either direction or both.
type mark struct {
	engine int
	at     plotter.XY
	x, y   *stats.Interval
}

// Plot ends an interval in a cap, unless it runs past the right edge.
func (m mark) Plot(c draw.Canvas, p *plot.Plot) {
	const half = 2.5
	toX, toY := p.Transforms(&c)
	line, glyph := styleOf(m.engine)
	line.Dashes, line.Width = nil, 0.7
	x, y := toX(m.at.X), toY(m.at.Y)
	if m.y != nil {
		for _, end := range []vg.Length{toY(m.y.Low), toY(m.y.High)} {
			c.StrokeLines(line, []vg.Point{{X: x, Y: y}, {X: x, Y: end}}, []vg.Point{{X: x - half, Y: end}, {X: x + half, Y: end}})
		}
	}
	if m.x != nil {
		for _, v := range []float64{m.x.Low, m.x.High} {
			end := toX(min(v, p.X.Max))
			c.StrokeLine2(line, x, y, end, y)
			if v <= p.X.Max {
				c.StrokeLine2(line, end, y-half, end, y+half)
			}
		}
	}
	c.DrawGlyph(glyph, vg.Point{X: x, Y: y})
}

// divider is a horizontal line across a plot of miss rates.
func divider(y float64) plot.Plotter {
	return &plotter.Line{XYs: plotter.XYs{{X: 0, Y: y}, {X: 1, Y: y}}, LineStyle: draw.LineStyle{Color: color.Gray{150}, Width: 0.5}}
}

// rowAxis names a row for each label, from the top down. Row i is at -i.
func rowAxis(a *plot.Axis, labels []string) {
	var ticks plot.ConstantTicks
	for i, label := range labels {
		ticks = append(ticks, plot.Tick{Value: float64(-i), Label: caption(label, 22)})
	}
	a.Min, a.Max = 0.5-float64(len(labels)), 0.5
	a.Tick.Marker = ticks
	a.Tick.Length = 0
	a.Tick.Width = 0
	a.Width = 0
	// The gap clears a marker at zero, also in a browser whose font is wider than the one that the labels were measured in.
	a.Padding = 20
}

// mostRows is how many a plot has room for.
const mostRows = 40

func rowsHeight(rows int) vg.Length { return 50 + 24*vg.Length(rows) }
