package scenario

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/harness/listener"
	"github.com/piwwbench/piwwbench/internal/strictyaml"
)

// Load reads scenario files, and the .yaml and .yml files in and below folders.
func Load(paths ...string) ([]*Scenario, error) {
	var scenarios []*Scenario
	var errs []error
	for _, path := range paths {
		files, err := find(path)
		errs = append(errs, err)
		for _, file := range files {
			text, err := strictyaml.ReadFile(file)
			var s *Scenario
			if err == nil {
				s, err = Parse(text, file)
			}
			if err != nil {
				errs = append(errs, err)
			} else if i := slices.IndexFunc(scenarios, func(other *Scenario) bool { return other.Name == s.Name }); i >= 0 {
				errs = append(errs, fmt.Errorf("%s and %s are both named %q: give one another name", scenarios[i].File, file, s.Name))
			} else {
				scenarios = append(scenarios, s)
			}
		}
	}
	return scenarios, errors.Join(errs...)
}

func find(path string) (files []string, err error) {
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return []string{path}, nil
	}
	err = fs.WalkDir(os.DirFS(path), ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", path, err)
		case name != "." && (strings.HasPrefix(d.Name(), ".") || d.Name() == "__MACOSX"):
			if d.IsDir() {
				return fs.SkipDir
			}
		case !d.IsDir() && slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(name))):
			files = append(files, filepath.Join(path, name))
		}
		return nil
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("found no .yaml or .yml files in %s", path)
	}
	return files, err
}

// Parse reads one scenario. Relative paths in it start at file's folder.
func Parse(text []byte, file string) (*Scenario, error) {
	s := &Scenario{File: file, dir: filepath.Dir(file), config: listener.DefaultConfig()}
	err := strictyaml.CheckFormat(text, Format)
	if err == nil {
		s.doc, err = strictyaml.Decode(text, &s.spec)
	}
	if err == nil {
		err = s.check()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	s.Name = cmp.Or(s.Title, strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)))
	return s, nil
}

func lineError(line int, format string, args ...any) error {
	return fmt.Errorf("line %d: %w", line, fmt.Errorf(format, args...))
}

func (s *Scenario) path(p string) string {
	if filepath.IsAbs(p) {
		return p
	}
	return filepath.Join(s.dir, p)
}

// A checker collects a file's faults, each with the line of a path of keys.
type checker struct {
	doc  strictyaml.Document
	errs []error
}

func (c *checker) note(err error, path ...any) {
	if err != nil {
		c.errs = append(c.errs, lineError(max(1, c.doc.Line(path...)), "%w", err))
	}
}

func (c *checker) refuse(bad bool, reason string, path ...any) {
	if bad {
		c.note(errors.New(reason), path...)
	}
}

// plainJSON gives a YAML mapping the types that it would have on a bus.
func (c *checker) plainJSON(object *map[string]any, path ...any) {
	text, err := json.Marshal(*object)
	if *object = nil; err == nil {
		err = json.Unmarshal(text, object)
	}
	c.refuse(err != nil, "data and context must be what JSON can hold", path...)
}

func (c *checker) message(m *message, path ...any) {
	c.refuse(m.Type == "", "a message needs a type", path...)
	c.plainJSON(&m.Data, path...)
	c.plainJSON(&m.Context, path...)
}

func (s *Scenario) check() error {
	c := &checker{doc: s.doc}
	if len(s.Listeners) == 0 {
		s.Listeners = []string{listener.KindDinkum}
	}
	for i, kind := range s.Listeners {
		c.note(listener.CheckKind(kind), "listeners", i)
		c.refuse(slices.Contains(s.Listeners[:i], kind), kind+" is listed twice", "listeners", i)
	}
	s.checkParts(c)
	s.checkInput(c)
	s.Expect.check(c, s, "expect")
	for _, kind := range slices.Sorted(maps.Keys(s.ExpectFor)) {
		e := s.ExpectFor[kind]
		c.refuse(!slices.Contains(s.Listeners, kind), fmt.Sprintf("%q is not one of this scenario's listeners", kind), "expect_for", kind)
		e.check(c, s, "expect_for", kind)
	}
	return errors.Join(c.errs...)
}

func (s *Scenario) checkParts(c *checker) {
	spec := func(text *string, path ...any) {
		parsed, err := engines.ParseSpec(*text)
		c.note(err, path...)
		c.refuse(len(parsed.Settings) > 1, "an engine takes one setting here", path...)
		*text = parsed.RelativeTo(s.dir).String()
	}
	for i := range s.Engines {
		spec(&s.Engines[i], "engines", i)
	}
	c.refuse(s.WakeAt != nil && s.Engines != nil, "wake_at takes the place of engines: give one of them", "wake_at")
	for i := range s.Hotwords {
		h := &s.Hotwords[i]
		roles := []listener.Role{listener.RoleListen, listener.RoleWakeUp, listener.RoleStop, listener.RolePlain}
		c.refuse(h.Name == "" || !slices.Contains(roles, h.Role), "a hotword needs a name, and a role of listen, wakeup, stopword or hotword", "hotwords", i)
		c.refuse((h.Engine == "") == (h.At == nil), "a hotword needs either engine or at", "hotwords", i)
		if h.Engine != "" {
			spec(&h.Engine, "hotwords", i, "engine")
		}
	}
	for i, v := range s.Verifiers {
		if scriptedVerifiers[v] == nil {
			spec(&s.Verifiers[i], "verifiers", i)
		}
	}
	others := slices.ContainsFunc(s.Listeners, func(kind string) bool { return kind != listener.KindDinkum })
	c.refuse(len(s.Verifiers) > 0 && others, "only dinkum has verifiers", "verifiers")
	c.refuse(!slices.Contains([]string{"", "adaptive", "mock"}, s.VAD), "vad must be adaptive or mock", "vad")
	c.refuse(s.STT != "" && s.STT != "pocketsphinx", "stt must be pocketsphinx; transcripts scripts one", "stt")
	c.refuse(s.STT != "" && len(s.Transcripts) > 0, "transcripts takes the place of stt: give one of them", "transcripts")
	if s.MycroftConf != "" {
		c.note(s.config.ReadMycroftConf(s.path(s.MycroftConf)), "mycroft_conf")
	}
	for _, key := range slices.Sorted(maps.Keys(s.Config)) {
		c.note(s.config.Set(key, s.Config[key]), "config", key)
	}
}

func (s *Scenario) checkInput(c *checker) {
	c.refuse(len(s.Audio) == 0 && len(s.Turns) == 0, "a scenario needs audio or turns")
	for i, a := range s.Audio {
		given := min(1, len(a.File)) + min(1, len(a.Sample))
		if a.Silence > 0 {
			given++
		}
		c.refuse(given != 1, "each item of audio needs one of file, sample and silence", "audio", i)
		c.refuse(a.Sample != "" && a.Sample != "wake" && a.Sample != "command", "sample must be wake or command", "audio", i)
	}
	if n := s.Noise; n != nil {
		inRange := n.Level >= -90 && n.Level <= -10
		c.refuse(n.File == "" || !inRange, "noise needs a file, and a level between -90 and -10 dBFS", "noise")
	}
	for i := range s.Inject {
		c.message(&s.Inject[i].Message, "inject", i)
	}
	for i := range s.Turns {
		c.message(&s.Turns[i].Message, "turns", i)
	}
}

// portKeys lists the keys in use that set up the ports.
func (s *Scenario) portKeys() (keys []string) {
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
