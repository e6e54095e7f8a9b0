package worker

import (
	"context"
	"errors"
	"slices"

	"github.com/piwwbench/piwwbench/audio"
)

// A Member is an engine at a setting.
type Member struct {
	Engine  *Engine
	Setting float64
}

// RunTogether is like [Engine.Run] for engines of one kind whose Info.Shares is
// the same, in one worker. Each gets the steps that it would give alone. The
// other figures are of all together, and are in the first output.
func RunTogether(ctx context.Context, members []Member, src audio.Source) ([]Output, error) {
	first := members[0].Engine
	var companions []companion
	for _, m := range members[1:] {
		if info := m.Engine.Info; !info.Scores || info.Shares == "" || info.Shares != first.Info.Shares || m.Engine.Spec.Name != first.Spec.Name {
			return nil, errors.New(m.Engine.Label + " has nothing to share with " + first.Label)
		}
		companions = append(companions, companion{m.Engine.config, m.Setting})
	}
	all, err := first.run(ctx, opening{Setting: members[0].Setting, Companions: companions}, src)
	return slices.Insert(all.Companions, 0, all.Output), err
}
