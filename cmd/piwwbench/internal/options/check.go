package options

import (
	"errors"
	"fmt"
	"time"

	"github.com/piwwbench/piwwbench/engines/deploy"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/scenario"
	"github.com/piwwbench/piwwbench/metrics"
)

// Check is a run of listener scenarios. With none named it runs the starter suite.
type Check struct {
	Scenarios     []string      `yaml:"scenarios"`
	Listeners     []string      `yaml:"listeners"`
	Keyword       string        `yaml:"keyword"`
	Engines       []string      `yaml:"engines"`
	Deploy        string        `yaml:"deploy"`
	WakeAudio     string        `yaml:"wake_audio"`
	MycroftConf   string        `yaml:"mycroft_conf"`
	ESPHomeYAML   string        `yaml:"esphome_yaml"`
	EngineTimeout time.Duration `yaml:"engine_timeout"`
	Python        string        `yaml:"python"`
	Plugins       []string      `yaml:"plugins"`
	Diff          string        `yaml:"diff"`
	Bus           string        `yaml:"bus"`
	Speaker       string        `yaml:"speaker"`
	MicFolder     string        `yaml:"mic_folder"`
	Settle        time.Duration `yaml:"settle"`
}

// Declare implements [Section].
func (c *Check) Declare() []Option {
	return []Option{
		{Value: &c.Scenarios, Help: "the `PATH` of a scenario, or of a folder of them"},
		{Value: &c.Listeners, Flag: "listener", Commas: true,
			Help: "run only on this `KIND`: dinkum, simple or classic; with --bus, the installed kind (default dinkum)"},
		{Value: &c.Keyword, Flag: "keyword", Help: "the wake `WORD`, for scenarios that name none (default alexa)"},
		engineSpecs(&c.Engines),
		Deploy(&c.Deploy),
		{Value: &c.WakeAudio, Flag: "wake-audio", Help: "a recording `FILE` of your wake word, in place of the sample's"},
		mycroftConf(&c.MycroftConf),
		ESPHomeYAML(&c.ESPHomeYAML),
		{Value: &c.Python, Flag: "python", Help: "run the listeners that are installed for the Python at `PATH`, in place of the ports"},
		{Value: &c.Plugins, Flag: "plugin", Commas: true,
			Help: "with --python: use the device's own plug-in for this `PART`: wake_word, vad, verifiers or stt (repeatable)"},
		{Value: &c.Diff, Flag: "diff", NotAPath: metrics.OnPort,
			Help: "with --python: fail a scenario that goes otherwise on the Python at `PATH`, or on the ports if that is \"port\""},
		{Value: &c.Bus, Flag: "bus", Help: "test the listener that is running on the bus at `URL`"},
		{Value: &c.Speaker, Flag: "speaker", Help: "with --bus: the ID or part of the `NAME` of the speaker or loopback to play into (default: the system's)"},
		{Value: &c.MicFolder, Flag: "mic-folder", Help: "with --bus: put the audio in the file-microphone plug-in's folder `DIR`"},
		{Value: &c.Settle, Flag: "settle", Check: AboveZero("must be longer than 0, such as 3s"),
			Help: fmt.Sprintf("with --bus: go on capturing for this `DURATION` after the audio (default %v)", scenario.DefaultSettle)},
		EngineTimeout(&c.EngineTimeout),
	}
}

// Options loads the scenarios and parses the specs.
func (c Check) Options() (scenarios []*scenario.Scenario, opts scenario.Options, err error) {
	fillDefaults(c.Declare())
	opts = scenario.Options{Listeners: c.Listeners, Keyword: c.Keyword, WakeAudio: c.WakeAudio, MycroftConf: c.MycroftConf, ESPHomeYAML: c.ESPHomeYAML}
	opts.Python = c.Python
	opts.Plugins = c.Plugins
	opts.Diff = c.Diff
	opts.Worker = worker.Options{Timeout: c.EngineTimeout, Deploy: c.Deploy}
	if err := deploy.Check(c.Deploy); err != nil {
		return nil, opts, err
	}
	remote := scenario.Remote{URL: c.Bus, Speaker: c.Speaker, Folder: c.MicFolder, Settle: c.Settle}
	if c.Bus != "" {
		opts.Remote = &remote
	} else if remote != (scenario.Remote{}) {
		return nil, opts, errors.New("a speaker, a microphone folder and a time to settle are for an installed listener: give its bus too")
	}
	if opts.Engines, err = Specs(c.Engines); err != nil {
		return nil, opts, err
	}
	if len(c.Scenarios) == 0 {
		return scenario.Starter(), opts, nil
	}
	scenarios, err = scenario.Load(c.Scenarios...)
	return scenarios, opts, err
}
