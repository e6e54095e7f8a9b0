package testenv

import (
	"testing"

	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

// Prepare parses a spec with at most one setting and prepares its engine, or ends the test.
func Prepare(t testing.TB, text, keyword string) *worker.Engine {
	t.Helper()
	e, _, err := worker.PrepareText(t.Context(), text, keyword)
	must.OK(t, err)
	return e
}
