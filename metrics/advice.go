package metrics

import "github.com/piwwbench/piwwbench/metrics/stats"

// Advice is the one setting to give a device that runs an engine, for a target of false alarms per hour.
// The background alone chooses it, so the recordings measure it without flattering it.
type Advice struct {
	Engine string  `json:"engine"`
	Target float64 `json:"target"`
	// Rank is from 1, by the mean miss rate, with engines that are over the target last. It is 0 in a run without positives.
	Rank int `json:"rank"`
	Forecast
	// Assured means that FalseAlarmsUpper is within the target. Otherwise the setting is the most sensitive of those with the fewest false alarms.
	Assured bool `json:"assured"`
	// HoursNeeded is there when the background is too short to assure the target at any setting.
	HoursNeeded float64 `json:"hours_needed,omitempty"`
	// OverTarget means that the false alarms are too many to be bad luck, even at this setting.
	OverTarget bool `json:"over_target,omitempty"`
	// EndOfSweep is MostSensitive or LeastSensitive when no further setting was tried in that direction.
	EndOfSweep string `json:"end_of_sweep,omitempty"`
	// AsGood is the least sensitive setting that missed no more of these recordings, if that is another.
	AsGood *float64 `json:"as_good_setting,omitempty"`
	// Default is what the engine's or the model's own setting gives. It is nil if that was not measured.
	Default *Forecast `json:"default,omitempty"`
	// Config is text to paste into the software that the run was deployed as.
	Config string `json:"config,omitempty"`
	// NeedsConversion means that this software cannot load the model until it is converted to TensorFlow Lite.
	NeedsConversion bool `json:"needs_conversion,omitempty"`
}

// The ends of a sweep.
const (
	MostSensitive  = "most sensitive"
	LeastSensitive = "least sensitive"
)

// A Forecast is what to expect of one setting.
type Forecast struct {
	Setting float64 `json:"setting"`
	// FalseAlarmsUpper is the one-sided 90% bound in the worst condition. Alarms that cluster widen it.
	FalseAlarmsUpper float64 `json:"false_alarms_per_hour_upper"`
	// MissRate is the mean over the conditions. Repeated speakers widen its interval. Both are nil in a run without positives.
	MissRate         *float64        `json:"miss_rate"`
	MissRateInterval *stats.Interval `json:"miss_rate_interval"`
	// Conditions are in the run's order.
	Conditions []ConditionForecast `json:"conditions"`
}

// A ConditionForecast is what a setting gave in one condition.
type ConditionForecast struct {
	Condition          string          `json:"condition"`
	MissRate           *float64        `json:"miss_rate"`
	MissRateInterval   *stats.Interval `json:"miss_rate_interval"`
	FalseAlarms        int             `json:"false_alarms"`
	FalseAlarmsPerHour float64         `json:"false_alarms_per_hour"`
	// Inferred means that a targeted sweep did not run the setting on this background. The false alarms are a more sensitive setting's.
	Inferred bool `json:"inferred,omitempty"`
}

// Worst is the first of the conditions with the highest rate of false alarms.
func (f Forecast) Worst() (worst ConditionForecast) {
	for i, c := range f.Conditions {
		if i == 0 || c.FalseAlarmsPerHour > worst.FalseAlarmsPerHour {
			worst = c
		}
	}
	return worst
}

// A Contrast asks whether one engine's lead over another, at the ranked target, is more than chance.
// There is one between the first engine and each other, and between neighbours in rank, unless one is over the target.
type Contrast struct {
	Better string `json:"better"`
	Worse  string `json:"worse"`
	// Leads is the share of redrawn benchmarks, each with its settings chosen again, in which Better missed less.
	Leads float64 `json:"leads"`
	// P is from a two-sided paired test at the advised settings, which guards against few recordings.
	P float64 `json:"p"`
	// Separated means that Leads is at least 99.5%, and P under 5%.
	Separated bool `json:"separated"`
}

// AdviceAt returns the advice for one target, best first.
func (r *Results) AdviceAt(target float64) (advice []Advice) {
	for _, a := range r.Advice {
		if a.Target == target {
			advice = append(advice, a)
		}
	}
	return advice
}

// AdviceFor returns an engine's advice at the ranked target, or the zero Advice.
func (r *Results) AdviceFor(engine string) Advice {
	for _, a := range r.Advice {
		if a.Target == r.RankedAt && a.Engine == engine {
			return a
		}
	}
	return Advice{}
}
