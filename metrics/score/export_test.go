package score

import "github.com/piwwbench/piwwbench/metrics"

// ScoreOutcomes is [Fill] for outcomes that are in no journal. The results need their corpus's length.
func ScoreOutcomes(r *metrics.Results, outcomes Scanner, series []Series) error {
	if err := addAllCurves(r, outcomes, series); err != nil {
		return err
	}
	return advise(r, outcomes)
}
