package vad_test

import (
	"fmt"
	"math"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/harness/listener/vad"
)

func ExampleAdaptive() {
	quiet, voice := make([]int16, 2048), make([]int16, 2048)
	for i := range voice {
		voice[i] = int16(3000 * math.Sin(2*math.Pi*200*float64(i)/audio.SampleRate))
	}
	var v vad.Adaptive
	fmt.Println(v.Silent(quiet), v.Silent(voice))
	// Output: true false
}
