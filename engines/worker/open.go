package worker

import (
	"errors"
	"fmt"
	"slices"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/engines"
)

// begin does what an opening asks. It returns a stream only when engines were to be opened.
func begin(request opening, reply *opened) (*stream, error) {
	d, err := engines.Lookup(request.Engine)
	if err != nil {
		return nil, fmt.Errorf("%w (register engines from init, so that workers know them)", err)
	}
	switch request.Action {
	case actionInventory:
		if d.Inventory != nil {
			reply.Inventory, err = d.Inventory(request.Config.Home)
		}
	case actionDescribe:
		if reply.Info, err = d.Describe(request.Config); err == nil {
			err = checkInfo(d.Name, reply.Info)
		}
	case actionOpen:
		return open(d, request)
	}
	return nil, err
}

func open(d engines.Definition, request opening) (s *stream, err error) {
	s = &stream{frameLength: request.FrameLength, scores: request.Scores, floors: []float64{request.Floor}}
	if len(request.Companions) == 0 {
		s.engine, err = d.Open(request.Config, request.Setting)
		if _, remote := s.engine.(engines.Remote); err == nil && remote && !request.Service {
			// Its stream would never be ended, and the last detections would count as misses.
			return nil, errors.Join(errors.New("it is a Remote, so its Info must name the Service"), s.engine.Close())
		}
		return s, err
	}
	if d.OpenTogether == nil {
		return nil, errors.New("it has Info.Shares but no OpenTogether")
	}
	configs := []engines.Config{request.Config}
	for _, c := range request.Companions {
		configs = append(configs, c.Config)
		s.floors = append(s.floors, c.Floor)
	}
	s.table = make([][]float64, len(configs))
	s.batch, err = d.OpenTogether(configs)
	return s, err
}

// checkInfo refuses what cannot run, or would give a wrong figure.
func checkInfo(name string, info engines.Info) error {
	if info.FrameLength < 1 || info.FrameLength > audio.SampleRate {
		return fmt.Errorf("its frame length of %d samples is outside 1 to %d", info.FrameLength, audio.SampleRate)
	}
	if len(info.Sweep) == 0 {
		return fmt.Errorf("version %q has no default sweep of settings", info.Version)
	}
	for i, setting := range info.Sweep {
		if slices.Contains(info.Sweep[:i], setting) {
			return fmt.Errorf("its sweep has %g twice", setting)
		}
	}
	if err := (engines.Spec{Name: name, Settings: info.Sweep}).Check(); err != nil {
		return fmt.Errorf("its sweep: %w", err)
	}
	if err := (engines.Spec{Name: name, Settings: []float64{info.DefaultSetting}}).Check(); err != nil {
		return fmt.Errorf("its default setting: %w", err)
	}
	// Any other value would give it a cost of nothing, and the first rank.
	known := []engines.Measured{engines.MeasuredWorker, engines.MeasuredPlugin, engines.MeasuredService, engines.MeasuredNothing}
	if !slices.Contains(known, info.Measured) {
		return fmt.Errorf("its Info.Measured, %q, is none of the constants in package engines", info.Measured)
	}
	return nil
}
