package metrics_test

import (
	"fmt"
	"log"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/metrics"
)

// Two keywords are followed by half an hour of background.
func Example() {
	const s = audio.SampleRate
	truth := metrics.Truth{
		Keywords:   []metrics.Window{{Start: 2 * s, End: 4 * s}, {Start: 6 * s, End: 8 * s}},
		Background: []metrics.Window{{Start: 10 * s, End: 1810 * s}},
	}
	firings := []int64{3 * s, 60 * s, 60*s + 512}
	p, err := metrics.NewPoint(0.5, truth.Score(metrics.Detections(firings)))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("miss rate %.2f %.2f\n", p.MissRate, p.MissRateInterval)
	fmt.Printf("false alarms per hour %.2f %.2f\n", p.FalseAlarmsPerHour, p.FalseAlarmInterval)
	// Output:
	// miss rate 0.50 {0.09 0.91}
	// false alarms per hour 2.00 {0.05 11.14}
}
