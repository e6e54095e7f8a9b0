package report

import (
	"bytes"
	"html/template"
	"image/color"
	"image/png"
	"io"
	"path/filepath"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/piwwbench/piwwbench/internal/plain"
	"github.com/piwwbench/piwwbench/metrics/store"
)

// A chart is a plot for both the page and the plots folder. Nothing is drawn until it is written.
type chart struct {
	kind string
	// condition is set for a kind that has a chart for each.
	condition string
	Title     string
	// Remark says how to read the marks, which a file on its own must do too. It has one line or more.
	Remark string
	Legend []legendEntry
	height vg.Length
	plot   func() *plot.Plot
}

type legendEntry struct {
	Label  string
	engine int
	// lined is false when the plot has markers only.
	lined bool
}

const keyWidth = 30

func (e legendEntry) paint(c draw.Canvas, left vg.Point) {
	line, glyph := styleOf(e.engine)
	if e.lined {
		c.StrokeLine2(line, left.X, left.Y, left.X+keyWidth, left.Y)
	}
	c.DrawGlyph(glyph, vg.Point{X: left.X + keyWidth/2, Y: left.Y})
}

// Key draws the engine's line and marker for the page.
func (e legendEntry) Key() (template.HTML, error) {
	return inline(keyWidth, 10, func(c draw.Canvas) { e.paint(c, vg.Point{Y: 5}) })
}

// Drawing is the bare plot. The page gives title and legend as text, which can wrap on a phone.
func (ch chart) Drawing() (template.HTML, error) {
	return inline(380, ch.height, func(c draw.Canvas) { ch.plot().Draw(draw.Crop(c, 0, -8, 0, -6)) })
}

// inline returns an svg element. Its canvas escapes all text.
func inline(width, height vg.Length, paint func(draw.Canvas)) (template.HTML, error) {
	document, err := svg(width, height, paint)
	return template.HTML(document[max(0, bytes.Index(document, []byte("<svg"))):]), err
}

func svg(width, height vg.Length, paint func(draw.Canvas)) ([]byte, error) {
	canvas := vgsvg.New(width, height)
	paint(draw.New(canvas))
	var b bytes.Buffer
	_, err := canvas.WriteTo(&b)
	return bytes.ReplaceAll(b.Bytes(), []byte("font-family:Liberation Sans"), []byte("font-family:Liberation Sans,Arial,sans-serif")), err
}

// The layout of a file, in points.
const (
	fileWidth  vg.Length = 480
	margin     vg.Length = 12
	headHeight vg.Length = 50
	legendRow  vg.Length = 15
)

func (ch chart) legendHeight() vg.Length { return legendRow * vg.Length((len(ch.Legend)+1)/2) }

// head has room for two lines of the remark, and grows for more.
func (ch chart) head() vg.Length {
	return headHeight + 11*vg.Length(max(0, strings.Count(ch.Remark, "\n")-1))
}

func (ch chart) fileHeight() vg.Length { return 2*margin + ch.head() + ch.height + ch.legendHeight() }

// paintFile puts the title above the plot and the legend below it, in two columns.
func (ch chart) paintFile(c draw.Canvas) {
	c.SetColor(color.White)
	c.Fill(c.Path())
	c = draw.Crop(c, margin, -margin, margin, -margin)
	say := func(size vg.Length, at vg.Point, words string) {
		c.FillText(text.Style{Color: color.Black, Font: sans(size), YAlign: text.YCenter, Handler: plot.DefaultTextHandler}, at, words)
	}
	say(13, vg.Point{X: c.Min.X, Y: c.Max.Y - 6}, caption(ch.Title, 76))
	for i, line := range strings.Split(ch.Remark, "\n") {
		say(9, vg.Point{X: c.Min.X, Y: c.Max.Y - 22 - 11*vg.Length(i)}, line)
	}
	ch.plot().Draw(draw.Crop(c, 0, -8, ch.legendHeight()+4, -ch.head()))
	for i, e := range ch.Legend {
		at := vg.Point{X: c.Min.X + vg.Length(i%2)*c.Size().X/2, Y: c.Min.Y + ch.legendHeight() - legendRow*(vg.Length(i/2)+0.7)}
		e.paint(c, at)
		say(10, vg.Point{X: at.X + keyWidth + 5, Y: at.Y}, caption(e.Label, 40))
	}
}

func (ch chart) writeSVG(w io.Writer) error {
	document, err := svg(fileWidth, ch.fileHeight(), ch.paintFile)
	if err == nil {
		_, err = w.Write(document)
	}
	return err
}

func (ch chart) writePNG(w io.Writer) error {
	canvas := vgimg.NewWith(vgimg.UseWH(fileWidth, ch.fileHeight()), vgimg.UseDPI(120))
	ch.paintFile(draw.New(canvas))
	return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(w, canvas.Image())
}

// file has no extension.
func (ch chart) file() string {
	name := ch.kind
	if ch.condition != "" {
		name += "_" + unsafeInName.ReplaceAllString(ch.condition, "_")
	}
	return filepath.Join(store.PlotsFolder, name)
}

func plotFiles(charts []chart) []string {
	var names []string
	for _, ch := range charts {
		names = append(names, ch.file()+".svg", ch.file()+".png")
	}
	return names
}

func writePlots(dir string, charts []chart) error {
	for _, ch := range charts {
		if err := store.Write(dir, ch.file()+".svg", ch.writeSVG); err != nil {
			return err
		}
		if err := store.Write(dir, ch.file()+".png", ch.writePNG); err != nil {
			return err
		}
	}
	return nil
}

// caption makes text fit on one line of a drawing, and in XML. It cuts from the
// middle, since the labels of one engine's variants differ at the end.
func caption(s string, most int) string {
	runes := []rune(strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return unicode.ReplacementChar
		}
		return r
	}, plain.Text(s)))
	if len(runes) <= most {
		return string(runes)
	}
	return string(runes[:most/3]) + "…" + string(runes[len(runes)-(most-most/3-1):])
}
