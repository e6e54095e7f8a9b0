package scenario_test

import (
	"context"
	"fmt"
	"log"

	"github.com/piwwbench/piwwbench/harness/scenario"
)

func Example() {
	s, err := scenario.Parse([]byte(`
listeners: [dinkum, simple]
wake_at: 1s
transcripts: what time is it
audio: [{silence: 1.2s}, {sample: command}, {silence: 3s}]
expect:
  order: [recognizer_loop:record_end, {type: recognizer_loop:utterance, says: what time}]
`), "time.yaml") // or scenario.Load("scenarios/")
	if err != nil {
		log.Fatal(err)
	}
	check, err := scenario.Run(context.Background(), []*scenario.Scenario{s}, scenario.Options{})
	if err != nil {
		log.Fatal(err)
	}
	// The simple listener sends its utterance before the record end.
	for _, r := range check.Scenarios {
		fmt.Println(r.Name, r.Listener, r.Outcome)
	}
	// Output:
	// time dinkum passed
	// time simple failed
}
