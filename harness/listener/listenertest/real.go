package listenertest

import (
	"context"

	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/listener"
	"github.com/piwwbench/piwwbench/harness/listener/wakeword"
)

// RealEngine starts a registered engine for a keyword. spec is as on the command
// line, with at most one setting. The engine ends with the test, and fails it by
// failing to start or breaking later.
//
// The test binary must import the engine, or engines/all, and call worker.Main first in TestMain.
func RealEngine(t T, spec, keyword string) listener.WakeWordEngine {
	t.Helper()
	prepared, setting := prepare(t, spec, keyword)
	e, err := wakeword.Start(context.Background(), prepared, setting)
	if err != nil {
		t.Fatalf("starting the engine %v", err)
	}
	t.Cleanup(func() {
		e.Close()
		checkPart(t, e)
	})
	return e
}

// RealVerifier is like [RealEngine], for a verifier that accepts a wake word when a fresh engine hears it too.
func RealVerifier(t T, spec, keyword string) listener.Verifier {
	t.Helper()
	prepared, _ := prepare(t, spec, keyword)
	v := wakeword.NewVerifier(context.Background(), prepared)
	t.Cleanup(func() { checkPart(t, v) })
	return v
}

func prepare(t T, text, keyword string) (e *worker.Engine, setting float64) {
	t.Helper()
	e, setting, err := worker.PrepareText(context.Background(), text, keyword)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return e, setting
}

// checkPart fails the test if a part says that it has broken.
func checkPart(t T, part any) {
	t.Helper()
	if fallible, ok := part.(interface{ Err() error }); ok && fallible.Err() != nil {
		t.Fatalf("a part of the listener failed: %v", fallible.Err())
	}
}
