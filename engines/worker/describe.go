package worker

import (
	"context"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/internal/child"
)

// describers keeps a worker for each kind of engine that can hold several models in one
// process. A folder of models then needs neither a process nor a front end for each.
type describers map[string]*child.Process

func (d describers) stop() {
	for _, p := range d {
		p.Stop()
	}
}

// describe fills Info. kept may be nil.
func (e *Engine) describe(ctx context.Context, kept describers) (err error) {
	name := e.Spec.Name
	p := kept[name]
	delete(kept, name) // a failure ends it
	if p == nil {
		if p, err = child.Start(ctx, role); err != nil {
			return err
		}
	}
	var reply opened
	if err := e.exchange(p, opening{Action: actionDescribe, Engine: name, Config: e.config}, &reply, &reply.Failure); err != nil {
		return err
	}
	e.Info = reply.Info
	if d, _ := engines.Lookup(name); kept != nil && d.OpenTogether != nil {
		kept[name] = p
	} else {
		p.Stop()
	}
	return nil
}
