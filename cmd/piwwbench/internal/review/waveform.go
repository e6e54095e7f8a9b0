package review

import (
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/capture"
	"github.com/piwwbench/piwwbench/audio/pcm"
)

// A waveform has so many bars, each up to height above and below its middle.
const bars, height = 200, 20

// waveform draws a clip. The page gives the mark, which spares reading the manifest for each picture.
func (s server) waveform(w http.ResponseWriter, r *http.Request) {
	clip, err := s.folder.Clip(r.PathValue("file"))
	if err != nil || len(clip) == 0 {
		http.NotFound(w, r)
		return
	}
	var e capture.Event
	e.Mark, _ = strconv.ParseFloat(r.URL.Query().Get("mark"), 64)
	mark := min(bars*e.MarkIn(clip)/audio.Seconds(int64(len(clip))), bars-0.5)

	var levels []float64
	for _, l := range pcm.Levels(clip, (len(clip)+bars-1)/bars) {
		levels = append(levels, math.Pow(10, l.RMS()/20))
	}
	loudest := slices.Max(append(levels, 1e-4))
	var path strings.Builder
	for i, level := range levels {
		half := max(0.4, height*level/loudest)
		fmt.Fprintf(&path, "M%d.5 %.1fv%.1f", i, -half, 2*half)
	}
	w.Header().Set("Content-Type", "image/svg+xml")
	fmt.Fprintf(w, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 %d %d %d" preserveAspectRatio="none">`, -height, bars, 2*height)
	fmt.Fprintf(w, `<path d="%s" stroke="#4a8db7" stroke-width=".8"/>`, &path)
	fmt.Fprintf(w, `<path d="M%.1f %dv%d" stroke="#d55e00" stroke-width="2" vector-effect="non-scaling-stroke"/></svg>`, mark, -height, 2*height)
}
