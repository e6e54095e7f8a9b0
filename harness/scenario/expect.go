package scenario

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/metrics"
)

type expectations struct {
	Present []matcher      `yaml:"present,omitempty"`
	Absent  []matcher      `yaml:"absent,omitempty"`
	Count   map[string]int `yaml:"count,omitempty"`
	// Order is exactly the messages of the types that it names. Sequence is exactly all messages.
	Order    []matcher `yaml:"order,omitempty"`
	Sequence []matcher `yaml:"sequence,omitempty"`
	// STTAudio has an item for each time that STT is asked. An empty list, unlike none, means never.
	STTAudio lengths `yaml:"stt_audio,omitempty"`
}

// A matcher describes a message. In a file it may be just a type.
type matcher struct {
	Type    string         `yaml:"type" shorthand:"true"`
	Data    map[string]any `yaml:"data"`
	Context map[string]any `yaml:"context"`
	// Says is words that an utterance holds.
	Says   string   `yaml:"says"`
	After  *seconds `yaml:"after"`
	Before *seconds `yaml:"before"`
	// Within is the most time since the previous message of an order or a sequence.
	Within *seconds `yaml:"within"`
}

func (e expectations) empty() bool {
	return len(e.Present)+len(e.Absent)+len(e.Count)+len(e.Order)+len(e.Sequence) == 0 && e.STTAudio == nil
}

func (e expectations) matchers() []matcher {
	return slices.Concat(e.Present, e.Absent, e.Order, e.Sequence)
}

// check also brings types and values into the form that captured messages have.
func (e expectations) check(c *checker, s *script, path ...any) {
	const unseen = " is ignored, so it is never captured: see ignore and keep_gui"
	for _, list := range []struct {
		key      string
		matchers []matcher
		ordered  bool
	}{{"present", e.Present, false}, {"absent", e.Absent, false}, {"order", e.Order, true}, {"sequence", e.Sequence, true}} {
		for i := range list.matchers {
			m, at := &list.matchers[i], slices.Concat(path, []any{list.key, i})
			m.Type = bus.OldName(m.Type)
			c.messageType(m.Type, at...)
			c.Refuse(s.ignores(m.Type), m.Type+unseen, at...)
			c.Refuse(list.ordered && s.isAsync(m.Type), m.Type+" is async, so it has no place in the order", at...)
			c.Refuse(m.Within != nil && (!list.ordered || i == 0), "within needs a message before it, in an order or a sequence", at...)
			c.Refuse(m.After != nil && m.Before != nil && *m.After > *m.Before, "after is later than before", at...)
			c.plainJSON(&m.Data, at...)
			c.plainJSON(&m.Context, at...)
		}
	}
	for i, l := range e.STTAudio {
		c.Refuse(l.AtMost != nil && l.AtLeast > *l.AtMost, "at_least is more than at_most", slices.Concat(path, []any{"stt_audio", i})...)
	}
	for _, msgType := range slices.Sorted(maps.Keys(e.Count)) {
		at := slices.Concat(path, []any{"count", msgType})
		c.messageType(msgType, at...)
		c.Refuse(e.Count[msgType] < 0, "a count cannot be negative", at...)
		c.Refuse(s.ignores(bus.OldName(msgType)), msgType+unseen, at...)
	}
}

// expected lists what a scenario expects of a kind of listener.
func (s *script) expected(kind string) []expectations {
	return []expectations{s.Expect, s.ExpectFor[kind]}
}

// wants reports whether a type must come.
func (e expectations) wants(msgType string) bool {
	for counted, n := range e.Count {
		if n > 0 && bus.OldName(counted) == msgType {
			return true
		}
	}
	return slices.ContainsFunc(slices.Concat(e.Present, e.Order, e.Sequence), func(m matcher) bool { return m.Type == msgType })
}

func named(types []string, msgType string) bool { return slices.Contains(oldNames(types), msgType) }

func (s *script) isAsync(msgType string) bool { return named(s.Async, msgType) }

func (s *script) ignores(msgType string) bool {
	return !s.isAsync(msgType) && (named(s.Ignore, msgType) || named(bus.DefaultIgnored(), msgType) || !s.KeepGUI && named(bus.GUIIgnored(), msgType))
}

// judge lists the expectations that the messages do not meet.
func (e expectations) judge(messages []metrics.Captured) (faults []string) {
	for _, m := range e.Present {
		if !slices.ContainsFunc(messages, m.matches) {
			faults = append(faults, fmt.Sprintf("expected %v, but %s", m, m.nearest(messages)))
		}
	}
	for _, m := range e.Absent {
		if i := slices.IndexFunc(messages, m.matches); i >= 0 {
			faults = append(faults, fmt.Sprintf("expected no %v, but one came at %.2f s", m, messages[i].Seconds))
		}
	}
	for _, msgType := range slices.Sorted(maps.Keys(e.Count)) {
		if got := len(only(messages, func(c metrics.Captured) bool { return c.Type == bus.OldName(msgType) })); got != e.Count[msgType] {
			faults = append(faults, fmt.Sprintf("expected %d of %s, but %d came", e.Count[msgType], msgType, got))
		}
	}
	if len(e.Order) > 0 {
		faults = append(faults, inOrder("order", e.Order, only(messages, func(c metrics.Captured) bool {
			return slices.ContainsFunc(e.Order, func(m matcher) bool { return m.Type == c.Type })
		}))...)
	}
	if len(e.Sequence) > 0 {
		faults = append(faults, inOrder("sequence", e.Sequence, only(messages, func(c metrics.Captured) bool { return !c.Async }))...)
	}
	return faults
}

func only(messages []metrics.Captured, keep func(metrics.Captured) bool) []metrics.Captured {
	return slices.DeleteFunc(slices.Clone(messages), func(c metrics.Captured) bool { return !keep(c) })
}

// inOrder sets the expected messages against the captured ones, up to the first that differs.
func inOrder(what string, want []matcher, got []metrics.Captured) []string {
	var lines strings.Builder
	differs := func(format string, args ...any) []string {
		return []string{"expected this " + what + ":" + lines.String() + fmt.Sprintf(format, args...)}
	}
	for i, m := range want {
		var fault string
		switch {
		case i == len(got):
			fault = "it never came"
		case got[i].Type != m.Type && slices.ContainsFunc(got[i:], func(c metrics.Captured) bool { return c.Type == m.Type }):
			fault = fmt.Sprintf("%s came before it, at %.2f s", got[i].Type, got[i].Seconds)
		case got[i].Type != m.Type:
			fault = fmt.Sprintf("%s came in its place, at %.2f s", got[i].Type, got[i].Seconds)
		case !m.matches(got[i]):
			fault = m.nearest(got[i : i+1])
		case m.Within != nil && got[i].Seconds-got[i-1].Seconds > float64(*m.Within)+tolerance:
			fault = fmt.Sprintf("it came %.2f s later, at %.2f s", got[i].Seconds-got[i-1].Seconds, got[i].Seconds)
		default:
			fmt.Fprintf(&lines, "\n  ok  %v, at %.2f s", m, got[i].Seconds)
			continue
		}
		var rest strings.Builder
		for _, later := range want[i+1:] {
			fmt.Fprintf(&rest, "\n      %v", later)
		}
		return differs("\n  NO  %v: %s%s", m, fault, &rest)
	}
	if len(got) > len(want) {
		extra := got[len(want)]
		return differs("\n  NO  nothing more: %s came, at %.2f s", extra.Type, extra.Seconds)
	}
	return nil
}

// tolerance keeps rounding from deciding a time bound.
const tolerance = 1e-6

func (m matcher) matches(c metrics.Captured) bool { return c.Type == m.Type && m.mismatch(c) == "" }

// mismatch says how a message of the right type falls short, or is empty.
func (m matcher) mismatch(c metrics.Captured) string {
	if fault := subset("data", m.Data, c.Data); fault != "" {
		return fault
	}
	if fault := subset("context", m.Context, c.Context); fault != "" {
		return fault
	}
	said := bus.Message{Data: c.Data}.Utterances()
	switch {
	case m.Says != "" && !slices.ContainsFunc(said, func(text string) bool { return strings.Contains(words(text), words(m.Says)) }):
		return fmt.Sprintf("says %q", said)
	case m.After != nil && c.Seconds < float64(*m.After)-tolerance:
		return "is too early"
	case m.Before != nil && c.Seconds > float64(*m.Before)+tolerance:
		return "is too late"
	}
	return ""
}

func (m matcher) nearest(messages []metrics.Captured) string {
	for _, c := range messages {
		if c.Type == m.Type {
			return fmt.Sprintf("the one at %.2f s %s", c.Seconds, m.mismatch(c))
		}
	}
	return "none came"
}

// words gives text in lower case without punctuation, with a space on both sides of every word.
func words(text string) string {
	return " " + strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune(" \t\n.,;:!?\"", r) }), " ") + " "
}

// subset says how got lacks something in want, or is empty. Objects may have further keys, at any depth.
func subset(name string, want, got map[string]any) string {
	for _, key := range slices.Sorted(maps.Keys(want)) {
		value, present := got[key]
		inner, wantsObject := want[key].(map[string]any)
		object, isObject := value.(map[string]any)
		switch {
		case !present:
			return fmt.Sprintf("has no %s.%s", name, key)
		case wantsObject && isObject:
			if fault := subset(name+"."+key, inner, object); fault != "" {
				return fault
			}
		case !reflect.DeepEqual(want[key], value):
			return fmt.Sprintf("has %s.%s = %.200s", name, key, compact(value))
		}
	}
	return ""
}

func compact(v any) string {
	text, _ := json.Marshal(v)
	return string(text)
}

func (m matcher) String() string {
	parts := []string{m.Type}
	if len(m.Data) > 0 {
		parts = append(parts, "with data "+compact(m.Data))
	}
	if len(m.Context) > 0 {
		parts = append(parts, "with context "+compact(m.Context))
	}
	if m.Says != "" {
		parts = append(parts, fmt.Sprintf("saying %q", m.Says))
	}
	for i, bound := range []*seconds{m.After, m.Before, m.Within} {
		if bound != nil {
			parts = append(parts, fmt.Sprintf("%s %g s", []string{"after", "before", "within"}[i], *bound))
		}
	}
	return strings.Join(parts, " ")
}
