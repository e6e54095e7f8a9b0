//go:build upstream

package upstream

import (
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

func TestWyomingServicesHearWhatOurEnginesDo(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, module, ours string }{
		{"wyoming-porcupine1", "wyoming_porcupine1", "porcupine:setting=0.5"},
		{"wyoming-openwakeword", "wyoming_openwakeword", "openwakeword:setting=0.5"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			// Audio goes in real time, so four services take ten recordings each.
			var mu sync.Mutex
			var parts sync.WaitGroup
			hits := map[string]int{}
			for part := range 4 {
				parts.Go(func() {
					t.Run(fmt.Sprint(part), func(t *testing.T) {
						for engine, n := range hitsOnTen(t, part, c.ours+",label=ours", "wyoming:label=service,uri="+serve(t, c.name, c.module)) {
							mu.Lock()
							hits[engine] += n
							mu.Unlock()
						}
					})
				})
			}
			parts.Wait()
			t.Logf("hits of 40: %v", hits)
			if apart := hits["ours"] - hits["service"]; hits["ours"] < 30 || apart < -2 || apart > 2 {
				t.Error("want them within two")
			}
		})
	}
}

// hitsOnTen runs engines on a quarter of every eighth recording of "alexa".
func hitsOnTen(t *testing.T, part int, specs ...string) map[string]int {
	var positives []string
	for i := range 10 {
		positives = append(positives, filepath.Join(testenv.Data(t, "data/keywords/alexa"), fmt.Sprint(8*(10*part+i), ".flac")))
	}
	background := filepath.Join(testenv.Root(), "internal/sample/data/background/00.flac")
	results := benchmark(t, slices.Concat([]string{"--keyword", "alexa", "--background", background, "--positives"}, positives, []string{"--engine"}, specs)...)
	hits := map[string]int{}
	for _, c := range results.Curves {
		hits[c.Engine] = c.Points[0].Hits
		if c.Detail.TooSlow > 0 {
			t.Errorf("%s is said to need %g s for each second", c.Engine, c.Detail.TooSlow)
		}
	}
	return hits
}
