package stt_test

import (
	"fmt"
	"log"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/harness/listener/stt"
)

func ExamplePlaceholder() {
	file, err := audio.Open("../../../internal/sample/data/listener/command.flac")
	if err != nil {
		log.Fatal(err)
	}
	command, err := audio.Append(nil, file, 10*audio.SampleRate)
	_ = file.Close()
	if err != nil {
		log.Fatal(err)
	}
	for _, samples := range [][]int16{command, make([]int16, audio.SampleRate)} {
		readings, _ := stt.Placeholder{}.Transcribe(samples, "en-US")
		fmt.Printf("%q\n", readings[0].Text)
	}
	// Output:
	// "(speech)"
	// ""
}
