package main

import (
	"fmt"
	"slices"
	"strings"
)

// A scope is the matcher for the devices that a dashboard shows.
type scope string

const (
	oneDevice   scope = `device="$device"`
	manyDevices scope = `device=~"$device"`
)

// Watches and profiles share some names.
const watched, profiled = `source!="profile"`, `source="profile"`

// metric selects one of piwwbench's metrics.
func (s scope) metric(name string, matchers ...string) string {
	return "piwwbench_" + name + "{" + strings.Join(slices.Concat([]string{string(s)}, matchers), ", ") + "}"
}

// engines selects a metric for the chosen engines.
func (s scope) engines(name string, matchers ...string) string {
	return s.metric(name, slices.Concat([]string{`engine=~"$engine"`}, matchers)...)
}

func rate(counter string) string { return "rate(" + counter + "[$__rate_interval])" }

// total is a counter's growth over the dashboard's time range, across restarts.
func total(counter string) string { return "round(increase(" + counter + "[$__range]))" }

// noted gives a label, for the legend, to the series that match the condition on some labels.
func noted(expr, label, text, on, condition string) string {
	return fmt.Sprintf(`label_replace((%[1]s) and on (%[4]s) %[5]s, %[2]q, %[3]q, "", "") or ignoring (%[2]s) (%[1]s)`, expr, label, text, on, condition)
}

// listening keeps a rate only where audio arrived throughout its window.
// Counters stand still during a job, which would read as an engine that costs nothing.
func (s scope) listening(expr string) string {
	return "(" + expr + ") and on (device) " + rate(s.metric("input_audio_seconds_total")) + " > 0.95"
}

// watchState has the values of watchStates.
func (s scope) watchState() string {
	up := s.metric("input_up")
	return fmt.Sprintf("(%[1]s * 0 + 2 and on (device) %[2]s == 1) or (%[3]s == 1) * 3 or %[1]s * 1", up, s.metric("watch_paused"), s.metric("input_muted"))
}

// throttled is 1 for each reason that applied within a window. A brief dip shows only in the count, and a long one only in the flag.
func (s scope) throttled(window string) string {
	return fmt.Sprintf("(increase(%[1]s[%[3]s]) > 0) * 0 + 1 or max_over_time(%[2]s[%[3]s])",
		s.metric("board_throttle_events_total"), s.metric("board_throttled"), window)
}

// cost is a line for each engine on the watch, named with all that its cost depends on.
func (s scope) cost(expr string) line {
	return line{
		noted(expr, "emulated", ", EMULATED", "device", s.metric("board_info", `emulated="true"`)),
		s.legend("{{engine}} ({{runtime}}, {{source}}{{emulated}})"),
	}
}

func (s scope) legend(text string) string {
	if s == manyDevices {
		return "{{device}}: " + text
	}
	return text
}
