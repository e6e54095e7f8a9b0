package listenertest_test

import (
	"fmt"
	"log"

	_ "github.com/piwwbench/piwwbench/engines/template"
	"github.com/piwwbench/piwwbench/harness/listener"
	"github.com/piwwbench/piwwbench/harness/listener/listenertest"
	"github.com/piwwbench/piwwbench/harness/listener/vad"
)

// t stands for a test's *testing.T.
var t exampleT

type exampleT struct{}

func (exampleT) Helper()                           {}
func (exampleT) Cleanup(func())                    {}
func (exampleT) Fatalf(format string, args ...any) { log.Fatalf(format, args...) }

const (
	wake    = "../../../internal/sample/data/listener/wake.flac"
	command = "../../../internal/sample/data/listener/command.flac"
)

func ExampleVoiceLoop_FeedChunks() {
	for _, verifier := range []listener.Verifier{listenertest.Accept, listenertest.Reject, listenertest.Fail} {
		loop := listenertest.NewVoiceLoop(t, listenertest.Options{
			Engines:   listenertest.Engines{"hey_mycroft": &listenertest.HotwordEngine{TriggerAfter: 3}},
			Verifiers: []listener.Verifier{verifier},
		})
		fmt.Println(listenertest.Types(loop.FeedChunks(listenertest.Silence(5)...)))
	}
	// Output:
	// [recognizer_loop:wakeword recognizer_loop:record_begin]
	// []
	// [recognizer_loop:wakeword recognizer_loop:record_begin]
}

func ExampleHarness_FeedFile() {
	loop := listenertest.NewVoiceLoop(t, listenertest.Options{STT: &listenertest.StreamingSTT{Transcript: "what time is it"}})
	messages := loop.FeedFile(command)
	loop.AssertRecordBeginEmitted(messages)
	loop.AssertUtteranceEmitted("what time is it", messages)
	fmt.Println(listenertest.Types(messages[:4]))
	// Output: [recognizer_loop:wakeword recognizer_loop:record_begin recognizer_loop:record_end recognizer_loop:utterance]
}

func ExampleNewSimpleListener() {
	simple := listenertest.NewSimpleListener(t, listenertest.Options{
		Engines: listenertest.Engines{"hey_mycroft": &listenertest.HotwordEngine{TriggerAfter: 2}},
		STT:     &listenertest.StreamingSTT{Transcript: "turn on the lights"},
	})
	simple.FeedFile(command)
	simple.AssertRecordBeginEmitted()
	fmt.Println(listenertest.Types(simple.AssertUtteranceEmitted("turn on the lights")))
	// Output: [recognizer_loop:wakeword recognizer_loop:record_begin recognizer_loop:utterance recognizer_loop:record_end]
}

func ExampleNewClassicListener() {
	classic := listenertest.NewClassicListener(t, listenertest.Options{STT: &listenertest.StreamingSTT{Transcript: "hello world"}})
	classic.FeedFile(command)
	classic.AssertRecordBeginEmitted()
	fmt.Println(listenertest.Types(classic.AssertUtteranceEmitted("hello world")))
	// Output: [recognizer_loop:wakeword recognizer_loop:record_begin recognizer_loop:record_end recognizer_loop:utterance]
}

func ExampleRealEngine() {
	// This file imports engines/template, and TestMain calls worker.Main.
	loop := listenertest.NewVoiceLoop(t, listenertest.Options{
		Engines: listenertest.Engines{"alexa": listenertest.RealEngine(t, "template:setting=0.9", "alexa")},
		VAD:     &vad.Adaptive{},
	})
	fmt.Println(listenertest.Types(loop.FeedFile(command)))
	fmt.Println(listenertest.Types(loop.FeedFile(wake))[:2])
	// Output:
	// []
	// [recognizer_loop:wakeword recognizer_loop:record_begin]
}

func ExampleVoiceLoopTest() {
	gate := listenertest.VoiceLoopTest{
		Engines:   listenertest.Engines{"hey_mycroft": &listenertest.HotwordEngine{TriggerAfter: 3}},
		Verifiers: []listener.Verifier{listenertest.Accept},
		Chunks:    listenertest.Silence(5),
	}
	fmt.Println(listenertest.Types(gate.Execute(t)))

	whole := listenertest.VoiceLoopTest{
		AudioFile:       command,
		STT:             &listenertest.StreamingSTT{Transcript: "what time is it"},
		ExpectUtterance: "what time is it",
	}
	fmt.Println(whole.Execute(t)[3].Utterances())
	// Output:
	// [recognizer_loop:wakeword recognizer_loop:record_begin]
	// [what time is it]
}
