package options

import (
	"errors"
	"time"

	"github.com/piwwbench/piwwbench/harness/scenario"
)

// Check is a run of listener scenarios. With none named it runs the starter suite.
type Check struct {
	Scenarios     []string      `yaml:"scenarios"`
	Listeners     []string      `yaml:"listeners"`
	Keyword       string        `yaml:"keyword"`
	Engines       []string      `yaml:"engines"`
	WakeAudio     string        `yaml:"wake_audio"`
	MycroftConf   string        `yaml:"mycroft_conf"`
	EngineTimeout time.Duration `yaml:"engine_timeout"`
	Bus           string        `yaml:"bus"`
	Speaker       string        `yaml:"speaker"`
	MicFolder     string        `yaml:"mic_folder"`
	Settle        time.Duration `yaml:"settle"`
}

// Options loads the scenarios and parses the specs.
func (c Check) Options() (scenarios []*scenario.Scenario, opts scenario.Options, err error) {
	opts = scenario.Options{Listeners: c.Listeners, Keyword: c.Keyword, WakeAudio: c.WakeAudio, MycroftConf: c.MycroftConf}
	opts.Worker.Timeout = c.EngineTimeout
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
