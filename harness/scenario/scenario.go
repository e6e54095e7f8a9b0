// Package scenario runs declarative tests of a listener.
//
// A [Scenario] is a YAML file: audio, messages to inject, and what the bus must
// and must not carry. [Load] reads files, and [Run] plays them to the loops of
// package listener, your own included, to those that are installed for a Python, or to a running one, a [Remote].
// docs/scenarios.md describes the format. To use a real engine or STT, the
// program must import it and call worker.Main.
package scenario

import (
	"embed"
	"fmt"
	"io/fs"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/harness/listener"
	"github.com/piwwbench/piwwbench/internal/strictyaml"
)

// newestFormat is the newest version of a scenario file that this release reads.
const newestFormat = 1

// A Scenario is one checked file. It comes from [Load], [Parse] or [Starter].
type Scenario struct {
	// Name defaults to the file's, without its extension.
	Name string
	File string

	script script
}

// A script is what a file says, and where.
type script struct {
	spec
	file   string
	doc    strictyaml.Document
	config listener.Config
}

type spec struct {
	Format      int      `yaml:"format"`
	Title       string   `yaml:"name"`
	Description string   `yaml:"description"`
	Listeners   []string `yaml:"listeners"`

	// These set up a loop's parts, and cannot apply to a running listener.
	Keyword     string         `yaml:"keyword"`
	Engines     []string       `yaml:"engines"`
	WakeAt      []seconds      `yaml:"wake_at"`
	Hotwords    []hotword      `yaml:"hotwords"`
	Verifiers   []string       `yaml:"verifiers"`
	VAD         string         `yaml:"vad"`
	STT         string         `yaml:"stt"`
	Transcripts []string       `yaml:"transcripts"`
	MycroftConf string         `yaml:"mycroft_conf"`
	Config      map[string]any `yaml:"config"`

	Audio  []sound     `yaml:"audio"`
	Noise  *noise      `yaml:"noise"`
	Inject []injection `yaml:"inject"`
	Turns  []turn      `yaml:"turns"`

	Ignore    []string                `yaml:"ignore"`
	Async     []string                `yaml:"async"`
	KeepGUI   bool                    `yaml:"keep_gui"`
	Expect    expectations            `yaml:"expect"`
	ExpectFor map[string]expectations `yaml:"expect_for"`
}

// A hotword beside the wake word is heard by an engine, or scripted.
type hotword struct {
	Name      string        `yaml:"name"`
	Role      listener.Role `yaml:"role"`
	Engine    string        `yaml:"engine"`
	At        []seconds     `yaml:"at"`
	Utterance string        `yaml:"utterance"`
}

// A sound has one of its fields.
type sound struct {
	File    string  `yaml:"file"`
	Sample  string  `yaml:"sample"`
	Silence seconds `yaml:"silence"`
}

// noise runs under all the audio, at a level in dBFS.
type noise struct {
	File  string  `yaml:"file"`
	Level float64 `yaml:"level"`
}

type injection struct {
	Message bus.Message `yaml:",inline"`
	At      seconds     `yaml:"at"`
}

// A turn sends a message and waits for one of Until.
type turn struct {
	Message bus.Message `yaml:",inline"`
	Until   []string    `yaml:"until"`
	Timeout seconds     `yaml:"timeout"`
}

// seconds is written as 2.5, 2.5s or 2500ms.
type seconds float64

func (s *seconds) UnmarshalYAML(node *yaml.Node) error {
	d, err := time.ParseDuration(node.Value)
	if err != nil {
		d, err = time.ParseDuration(node.Value + "s")
	}
	if err != nil || d < 0 || d > maxAudio {
		return fmt.Errorf("line %d: %q is not a time between 0 and %v, such as 2.5s", node.Line, node.Value, maxAudio)
	}
	*s = seconds(d.Seconds())
	return nil
}

func (s seconds) duration() time.Duration {
	return time.Duration(float64(s) * float64(time.Second)).Round(time.Microsecond)
}

//go:embed starter/*.yaml
var starter embed.FS

// Starter returns the suite that comes with piwwbench. It needs no files, and
// applies to an installed listener too.
func Starter() []*Scenario {
	files, _ := fs.Glob(starter, "starter/*")
	var scenarios []*Scenario
	for _, file := range files {
		text, _ := starter.ReadFile(file)
		s, err := Parse(text, file)
		if err != nil {
			panic(err) // the files are part of the binary
		}
		scenarios = append(scenarios, s)
	}
	return scenarios
}
