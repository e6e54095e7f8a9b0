package bus_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/piwwbench/piwwbench/harness/bus"
)

func ExampleCaptureSession() {
	b := &bus.Local{} // or bus.Dial(ctx, bus.DefaultURL)
	b.Subscribe(bus.Utterance, func(m bus.Message) {
		_ = b.Emit(m.Reply("speak", bus.Object{"utterance": "It is raining."}, nil))
		_ = b.Emit(m.Reply(bus.UtteranceHandled, nil, nil))
	})

	utterance := bus.Message{
		Type:    bus.Utterance,
		Data:    bus.Object{"utterances": []string{"what is the weather?"}, "lang": "en-us"},
		Context: bus.Object{"source": "A", "destination": "B"},
	}
	capture := bus.NewCaptureSession(b, bus.CaptureOptions{})
	if _, err := capture.Capture(context.Background(), utterance.WithSession(bus.NewSession("test-123")), 15*time.Second); err != nil {
		log.Fatal(err)
	}
	for _, m := range capture.Finish() {
		fmt.Println(m.Type, "to", m.Context["destination"], "in", m.Session().ID())
	}
	// Output:
	// recognizer_loop:utterance to B in test-123
	// speak to A in test-123
	// ovos.utterance.handled to A in test-123
}
