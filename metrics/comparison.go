package metrics

import (
	"errors"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/internal/plain"
)

// A Comparison says whether a new run is worse than an old one on the same audio.
type Comparison struct {
	Format int `json:"format"`
	// Old and New are the runs' folders.
	Old string `json:"old"`
	New string `json:"new"`
	// Target is in false alarms per hour, and chooses each engine's advised setting.
	Target float64 `json:"target"`
	// CostMargin is the share by which cost may grow.
	CostMargin float64 `json:"cost_margin"`
	Passed     bool    `json:"passed"`

	Pairs []Pair       `json:"pairs"`
	Costs []CostChange `json:"costs"`
	// Missing is what the old run measured and the new one did not. Any of it fails the comparison.
	Missing []Missing `json:"missing"`
	// Notes are whole sentences on what was not compared, and why.
	Notes []string `json:"notes"`
}

// A Pair is one engine in one condition, in both runs.
type Pair struct {
	// Engine is the label in the old run. NewEngine is that in the new run, if it differs.
	Engine    string `json:"engine"`
	NewEngine string `json:"new_engine,omitempty"`
	// Listener is the kind that the engine ran behind, if any. Hits and false alarms are then its openings.
	Listener  string `json:"listener,omitempty"`
	Condition string `json:"condition"`
	Old       Point  `json:"old"`
	New       Point  `json:"new"`
	// NewlyMissed are the clips that only the old run heard, and NewlyHeard those that only the new one did.
	NewlyMissed []string `json:"newly_missed"`
	NewlyHeard  []string `json:"newly_heard"`
	// Misses is the one-sided exact McNemar test on those. FalseAlarms is the
	// one-sided exact test of the two counts, given their total.
	Misses      Test `json:"misses"`
	FalseAlarms Test `json:"false_alarms"`
	// Negatives is nil unless near misses were compared.
	Negatives *NegativesChange `json:"negatives,omitempty"`
	// TargetLost means that the old run has a setting within the target and the new one has none. It is a regression.
	TargetLost bool `json:"target_lost"`
}

// Label names the pair's engine, with its listener.
func (p Pair) Label() string { return CurveLabel(p.Engine, p.Listener) }

// CurveLabel tells an engine behind a listener from the same one by itself, whose listener is empty.
func CurveLabel(engine, listener string) string {
	if listener == "" {
		return engine
	}
	return engine + " in " + listener
}

// A NegativesChange is how two runs fared on the same near misses.
type NegativesChange struct {
	Clips int `json:"clips"`
	// NewlyAccepted are the clips that woke the engine only in the new run, and NewlyRejected those that did only in the old one.
	NewlyAccepted []string `json:"newly_accepted"`
	NewlyRejected []string `json:"newly_rejected"`
	// Test is the one-sided exact McNemar test on those.
	Test
}

// Accepted is the number of near misses that woke the engine, and 0 in a run that has none.
func (p Point) Accepted() int {
	if p.NegativesAccepted == nil {
		return 0
	}
	return *p.NegativesAccepted
}

// Missing is something that only the old run measured.
type Missing struct {
	// Engine is as [CurveLabel] gives it. Condition is empty when all conditions are affected.
	Engine    string `json:"engine"`
	Condition string `json:"condition,omitempty"`
	// Figure is FigureCurve, FigureNegatives or FigureCost.
	Figure string `json:"figure"`
	Reason string `json:"reason"`
}

// The figures that a new run can lack.
const (
	FigureCurve     = "curve"
	FigureNegatives = "negatives"
	FigureCost      = "cost"
)

// Name is the engine, and the condition if only one is affected.
func (m Missing) Name() string {
	if m.Condition == "" {
		return m.Engine
	}
	return m.Engine + " (" + m.Condition + ")"
}

func (m Missing) summary() string {
	switch m.Figure {
	case FigureNegatives:
		return m.Name() + " did not run on the same near misses"
	case FigureCost:
		return "the cost of " + m.Name() + " could not be measured"
	}
	return m.Name() + " did not run"
}

// A Test asks whether a figure has become worse.
type Test struct {
	P float64 `json:"p"`
	// Adjusted is P after Holm's correction for all the comparison's tests. At 5% or less it is a regression.
	Adjusted  float64 `json:"adjusted_p"`
	Regressed bool    `json:"regressed"`
}

// A CostChange is one figure of an engine's cost, on the same board and audio.
type CostChange struct {
	Engine string `json:"engine"`
	// Figure is "real_time_factor" or "engine_memory_bytes".
	Figure string  `json:"figure"`
	Old    float64 `json:"old"`
	New    float64 `json:"new"`
	// Limit is the highest that New may be.
	Limit     float64 `json:"limit"`
	Regressed bool    `json:"regressed"`
}

// Failure says what has become worse, or is nil. The comparison may be nil too.
func (c *Comparison) Failure() error {
	if c == nil {
		return nil
	}
	var found []string
	for _, p := range c.Pairs {
		if p.Misses.Regressed {
			found = append(found, p.Label()+" misses more ("+p.Condition+")")
		}
		if p.FalseAlarms.Regressed {
			found = append(found, p.Label()+" has more false alarms ("+p.Condition+")")
		} else if p.TargetLost {
			found = append(found, p.Label()+" has no setting within the target ("+p.Condition+")")
		}
		if p.Negatives != nil && p.Negatives.Regressed {
			found = append(found, p.Label()+" accepts more near misses ("+p.Condition+")")
		}
	}
	for _, cost := range c.Costs {
		if cost.Regressed {
			found = append(found, cost.Engine+" costs more")
		}
	}
	for _, m := range c.Missing {
		found = append(found, m.summary())
	}
	if len(found) == 0 {
		return nil
	}
	return errors.New("regression: " + plain.Text(strings.Join(slices.Compact(found), "; ")))
}
