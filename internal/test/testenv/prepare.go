package testenv

import (
	"testing"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

// Prepare parses a spec and prepares its engine, or ends the test.
func Prepare(t testing.TB, text, keyword string) *worker.Engine {
	t.Helper()
	spec, err := engines.ParseSpec(text)
	must.OK(t, err)
	e, err := worker.Prepare(t.Context(), spec, keyword, worker.Options{})
	if err != nil {
		t.Fatalf("preparing %s: %v", text, err)
	}
	return e
}
