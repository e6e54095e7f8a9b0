package audio_test

import (
	"fmt"
	"log"
	"time"

	"github.com/piwwbench/piwwbench/audio"
)

// A clip is padded with silence, and read a second at a time.
func Example() {
	clip := audio.FromSamples(make([]int16, audio.SampleRate/2))
	src := audio.Concat(audio.Silence(time.Second), clip, audio.Silence(time.Second))
	var block []int16
	for {
		var err error
		if block, err = audio.Append(block[:0], src, audio.SampleRate); err != nil {
			log.Fatal(err)
		}
		if len(block) == 0 {
			break
		}
		fmt.Println(audio.Seconds(int64(len(block))), "s")
	}
	// Output:
	// 1 s
	// 1 s
	// 0.5 s
}
