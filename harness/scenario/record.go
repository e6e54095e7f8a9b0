package scenario

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"go.yaml.in/yaml/v3"

	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/metrics"
)

// Record rewrites the expectations in a scenario's file to what a run captured,
// and keeps the rest of the file, comments included. It refuses a run that
// broke, and engines that disagree. It leaves a scenario that was skipped as it is.
func Record(scenario *Scenario, check *metrics.Check) error {
	s := &scenario.script
	byKind := map[string]expectations{}
	for _, r := range check.Scenarios {
		if r.File != scenario.File || r.Outcome == metrics.NotRun {
			continue
		}
		if r.Outcome != metrics.Passed {
			return fmt.Errorf("%s is unchanged: %s: %s", s.file, r.Variant(), strings.Join(r.Reasons, "; "))
		}
		e := s.observed(r.Messages)
		// A run gives no bounds on STT's audio, so the author's stay.
		if e.STTAudio = s.ExpectFor[r.Listener].STTAudio; e.STTAudio == nil {
			e.STTAudio = s.Expect.STTAudio
		}
		if earlier, ok := byKind[r.Listener]; ok && !reflect.DeepEqual(earlier, e) {
			return fmt.Errorf("%s is unchanged: its engines give %s different messages, so name one engine", s.file, r.Listener)
		}
		byKind[r.Listener] = e
	}
	if len(byKind) == 0 {
		return nil
	}
	path, err := filepath.EvalSymlinks(s.file)
	if err != nil {
		return err
	}
	text, err := os.ReadFile(path)
	if err == nil {
		text, err = s.withExpectations(text, byKind)
	}
	if err == nil {
		_, err = Parse(text, s.file)
	}
	if err != nil {
		return fmt.Errorf("%s is unchanged: %w", s.file, err)
	}
	return renameio.WriteFile(path, text, 0o644, renameio.WithTempDir(filepath.Dir(path)))
}

// observed gives the order of the listener's messages, or of all in a
// conversation, and the absence of the main ones that did not come. Times and
// contexts are left out, since they differ between a port and a device.
func (s *script) observed(messages []metrics.Captured) (e expectations) {
	story := []string{bus.WakeWord, bus.RecordBegin, bus.RecordEnd, bus.Utterance}
	for _, c := range messages {
		m := matcher{Type: c.Type}
		if said := (bus.Message{Data: c.Data}).Utterances(); len(said) > 0 && s.hasWords() {
			m.Says = said[0]
		}
		ofListener := strings.HasPrefix(c.Type, "recognizer_loop:") && !strings.Contains(c.Type, "audio_output") || c.Type == bus.Awoken || c.Type == bus.ClassicUnknown
		if c.Async {
			if !slices.ContainsFunc(e.Present, func(p matcher) bool { return p.Type == c.Type }) {
				e.Present = append(e.Present, matcher{Type: c.Type})
			}
		} else if ofListener || len(s.Turns) > 0 {
			e.Order = append(e.Order, m)
		}
		story = slices.DeleteFunc(story, func(t string) bool { return t == c.Type })
	}
	for _, msgType := range story {
		if !s.ignores(msgType) {
			e.Absent = append(e.Absent, matcher{Type: msgType})
		}
	}
	return e
}

// MarshalYAML writes the fields that observed fills.
func (m matcher) MarshalYAML() (any, error) {
	if m.Says == "" {
		return m.Type, nil
	}
	return struct{ Type, Says string }{m.Type, m.Says}, nil
}

func (s *script) withExpectations(text []byte, byKind map[string]expectations) ([]byte, error) {
	var doc yaml.Node
	if err := yaml.Unmarshal(text, &doc); err != nil {
		return nil, err
	}
	root, first := doc.Content[0], byKind[s.Listeners[0]]
	var err error
	differs := func(kind string) bool {
		e, ran := byKind[kind]
		return !ran || !reflect.DeepEqual(e, first)
	}
	if !slices.ContainsFunc(s.Listeners, differs) {
		remove(root, "expect_for")
		err = place(root, "expect").Encode(first)
	} else {
		// What all listeners share stays while some of them were not run.
		if len(byKind) == len(s.Listeners) {
			remove(root, "expect")
		}
		for _, kind := range s.Listeners {
			if e, ok := byKind[kind]; ok && err == nil {
				err = place(place(root, "expect_for"), kind).Encode(e)
			}
		}
	}
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	enc := yaml.NewEncoder(&out)
	enc.SetIndent(2)
	err = enc.Encode(&doc)
	return out.Bytes(), err
}

func indexOf(mapping *yaml.Node, key string) int {
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return i
		}
	}
	return -1
}

func remove(mapping *yaml.Node, key string) {
	if i := indexOf(mapping, key); i >= 0 {
		mapping.Content = slices.Delete(mapping.Content, i, i+2)
	}
}

// place returns the mapping under a key, which it adds if need be.
func place(mapping *yaml.Node, key string) *yaml.Node {
	i := indexOf(mapping, key)
	if i < 0 {
		i, mapping.Content = len(mapping.Content), append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, &yaml.Node{})
	}
	if value := mapping.Content[i+1]; value.Kind != yaml.MappingNode {
		*value = yaml.Node{Kind: yaml.MappingNode}
	}
	return mapping.Content[i+1]
}
