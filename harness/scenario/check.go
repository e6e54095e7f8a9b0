package scenario

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/harness/listener"
	"github.com/piwwbench/piwwbench/internal/strictyaml"
)

type checker struct{ strictyaml.Faults }

func (s *script) checker() *checker { return &checker{strictyaml.Faults{Doc: s.doc}} }

// plainJSON gives a YAML mapping the types that it would have on a bus.
func (c *checker) plainJSON(object *map[string]any, path ...any) {
	text, err := json.Marshal(*object)
	*object = nil
	if err == nil {
		err = json.Unmarshal(text, object)
	}
	c.Refuse(err != nil, "data and context must be what JSON can hold", path...)
}

// spelt are the types that a scenario is most likely to mean. No other type of the listeners is within two letters of one.
var spelt = []string{
	bus.WakeWord, bus.RecordBegin, bus.RecordEnd, bus.Utterance, bus.Unknown, bus.ClassicUnknown, bus.Awoken, bus.Listen, bus.Sleep,
	"recognizer_loop:wakeupword", "recognizer_loop:hotword", "recognizer_loop:stopword",
}

// messageType refuses a slip in one of the listener's types, which would always be absent and so pass. Any other type is allowed.
func (c *checker) messageType(msgType string, path ...any) {
	c.Refuse(msgType == "", "a message needs a type", path...)
	if slices.Contains(spelt, msgType) || len(msgType) > 100 {
		return
	}
	lower := strings.ToLower(msgType)
	distance := func(meant string) int {
		if meant == "recognizer_loop:"+lower {
			return 0
		}
		return levenshtein.ComputeDistance(lower, meant)
	}
	meant := slices.MinFunc(spelt, func(a, b string) int { return distance(a) - distance(b) })
	c.Refuse(distance(meant) <= 2, fmt.Sprintf("no listener knows %s: did you mean %s?", msgType, meant), path...)
}

func (c *checker) messageTypes(types []string, path ...any) {
	for i, msgType := range types {
		c.messageType(msgType, slices.Concat(path, []any{i})...)
	}
}

func (c *checker) message(m *bus.Message, path ...any) {
	c.messageType(m.Type, path...)
	c.plainJSON(&m.Data, path...)
	c.plainJSON(&m.Context, path...)
}

func (s *script) check() error {
	c := s.checker()
	if len(s.Listeners) == 0 {
		s.Listeners = []string{listener.KindDinkum}
	}
	for i, kind := range s.Listeners {
		c.Note(listener.CheckKind(kind), "listeners", i)
		c.Refuse(slices.Contains(s.Listeners[:i], kind), kind+" is listed twice", "listeners", i)
	}
	s.checkParts(c)
	s.checkInput(c)
	s.Expect.check(c, s, "expect")
	for _, kind := range slices.Sorted(maps.Keys(s.ExpectFor)) {
		e := s.ExpectFor[kind]
		c.Refuse(!slices.Contains(s.Listeners, kind), fmt.Sprintf("%q is not one of this scenario's listeners", kind), "expect_for", kind)
		e.check(c, s, "expect_for", kind)
	}
	return c.Err()
}

func (s *script) checkParts(c *checker) {
	spec := func(text *string, path ...any) {
		parsed, err := engines.ParseSpec(*text)
		c.Note(err, path...)
		c.Refuse(len(parsed.Settings) > 1, "an engine takes one setting here", path...)
		*text = parsed.RelativeTo(filepath.Dir(s.file)).String()
	}
	for i := range s.Engines {
		spec(&s.Engines[i], "engines", i)
	}
	c.Refuse(s.WakeAt != nil && s.Engines != nil, "wake_at takes the place of engines: give one of them", "wake_at")
	for i := range s.Hotwords {
		h := &s.Hotwords[i]
		roles := []listener.Role{listener.RoleListen, listener.RoleWakeUp, listener.RoleStop, listener.RolePlain}
		c.Refuse(h.Name == "" || !slices.Contains(roles, h.Role), "a hotword needs a name, and a role of listen, wakeup, stopword or hotword", "hotwords", i)
		c.Refuse((h.Engine == "") == (h.At == nil), "a hotword needs either engine or at", "hotwords", i)
		if h.Engine != "" {
			spec(&h.Engine, "hotwords", i, "engine")
		}
	}
	for i, v := range s.Verifiers {
		if scriptedVerifiers[v] == nil {
			spec(&s.Verifiers[i], "verifiers", i)
		}
	}
	without := slices.Contains(s.Listeners, listener.KindSimple) || slices.Contains(s.Listeners, listener.KindClassic)
	c.Refuse(len(s.Verifiers) > 0 && without, "only dinkum has verifiers: take the others out of listeners", "verifiers")
	c.Refuse(!slices.Contains([]string{"", "adaptive", "mock"}, s.VAD), "vad must be adaptive or mock", "vad")
	c.Refuse(s.STT != "" && s.STT != "pocketsphinx", "stt must be pocketsphinx; to script what is said, use transcripts", "stt")
	c.Refuse(s.STT != "" && len(s.Transcripts) > 0, "transcripts takes the place of stt: give one of them", "transcripts")
	if s.MycroftConf != "" {
		c.Note(s.config.ReadMycroftConf(s.path(s.MycroftConf)), "mycroft_conf")
	}
	for _, key := range slices.Sorted(maps.Keys(s.Config)) {
		c.Note(s.config.Set(key, s.Config[key]), "config", key)
	}
}

func (s *script) checkInput(c *checker) {
	c.Refuse(len(s.Audio) == 0 && len(s.Turns) == 0, "a scenario needs audio or turns")
	for i, a := range s.Audio {
		given := 0
		for _, set := range []bool{a.File != "", a.Sample != "", a.Silence > 0} {
			if set {
				given++
			}
		}
		c.Refuse(given != 1, "each item of audio needs one of file, sample and silence", "audio", i)
		c.Refuse(a.Sample != "" && a.Sample != "wake" && a.Sample != "command", "sample must be wake or command", "audio", i)
	}
	if n := s.Noise; n != nil {
		inRange := n.Level >= -90 && n.Level <= -10
		c.Refuse(n.File == "" || !inRange, "noise needs a file, and a level between -90 and -10 dBFS", "noise")
	}
	for i := range s.Inject {
		c.message(&s.Inject[i].Message, "inject", i)
	}
	for i := range s.Turns {
		c.message(&s.Turns[i].Message, "turns", i)
		c.messageTypes(s.Turns[i].Until, "turns", i, "until")
	}
	c.messageTypes(s.Ignore, "ignore")
	c.messageTypes(s.Async, "async")
}

// portKeys lists the keys in use that set up the ports.
func (s *script) portKeys() (keys []string) {
	for key, used := range map[string]bool{
		"keyword": s.Keyword != "", "engines": s.Engines != nil, "wake_at": s.WakeAt != nil, "hotwords": s.Hotwords != nil,
		"verifiers": s.Verifiers != nil, "vad": s.VAD != "", "stt": s.STT != "", "transcripts": s.Transcripts != nil,
		"mycroft_conf": s.MycroftConf != "", "config": s.Config != nil,
	} {
		if used {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}
