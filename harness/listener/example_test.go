package listener_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/harness/listener"
	"github.com/piwwbench/piwwbench/harness/scenario"
)

// timed is a listener that records for two seconds after the wake word.
type timed struct {
	config    listener.Config
	parts     listener.Parts
	bus       bus.Bus
	heard     int64
	recording bool
	command   []int16
}

func init() {
	listener.Register(listener.Definition{
		Kind:        "timed",
		ChunkLength: 1024,
		New: func(c listener.Config, p listener.Parts, b bus.Bus) (listener.Listener, error) {
			return &timed{config: c, parts: p, bus: b}, nil
		},
	})
}

func (l *timed) Run(ctx context.Context) error {
	for ctx.Err() == nil {
		chunk, err := l.parts.Microphone.ReadChunk()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = l.handle(chunk)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (l *timed) handle(chunk []int16) error {
	l.heard += int64(len(chunk))
	if !l.recording {
		wakeWord := l.parts.Hotwords[0].Engine
		wakeWord.Update(chunk)
		if !wakeWord.Found() {
			return nil
		}
		l.recording, l.command = true, nil
		return errors.Join(l.say(bus.WakeWord, nil), l.say(bus.RecordBegin, nil))
	}
	if l.command = append(l.command, chunk...); len(l.command) < 2*audio.SampleRate {
		return nil
	}
	l.recording = false
	readings, err := l.parts.STT.Transcribe(l.command, l.config.Lang)
	if err != nil || len(readings) == 0 {
		return errors.Join(l.say(bus.RecordEnd, nil), l.say(bus.Unknown, nil))
	}
	return errors.Join(l.say(bus.RecordEnd, nil), l.say(bus.Utterance, bus.Object{"utterances": []string{readings[0].Text}}))
}

func (l *timed) say(msgType string, data bus.Object) error {
	return l.bus.Emit(bus.Message{Type: msgType, Data: data})
}

func (l *timed) State() string {
	if l.recording {
		return "recording"
	}
	return "waiting"
}

func (l *timed) Idle() bool       { return !l.recording }
func (l *timed) Seconds() float64 { return audio.Seconds(l.heard) }
func (l *timed) Close()           {}

// A registered loop can be named in a scenario, in a benchmark's Listeners and in listenertest.NewHarness.
func ExampleRegister() {
	s, err := scenario.Parse([]byte(`
listeners: timed
wake_at: 1s
transcripts: what time is it
audio: [{silence: 1.2s}, {sample: command}, {silence: 2s}]
expect:
  present: [{type: recognizer_loop:utterance, says: what time}]
`), "time.yaml")
	if err != nil {
		log.Fatal(err)
	}
	check, err := scenario.Run(context.Background(), []*scenario.Scenario{s}, scenario.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, m := range check.Scenarios[0].Messages {
		fmt.Printf("%.2f s %s\n", m.Seconds, m.Type)
	}
	fmt.Println(check.Scenarios[0].Outcome)
	// Output:
	// 1.02 s recognizer_loop:wakeword
	// 1.02 s recognizer_loop:record_begin
	// 3.07 s recognizer_loop:record_end
	// 3.07 s recognizer_loop:utterance
	// passed
}
