package stats

import (
	"math"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"
)

// assurance is the confidence of the one-sided bound on false alarms.
const assurance = 0.9

// Alarms are the false alarms in some hours of background.
type Alarms struct {
	Count int
	Hours float64
	// Dispersion is how many alarms come together, on average. It is 1, or 0, for independent ones.
	Dispersion float64
}

// Upper is the one-sided 90% bound on the rate per hour. Alarms that come together are worth one independent alarm.
func (a Alarms) Upper() float64 {
	size := max(1, a.Dispersion)
	return size * mathext.GammaIncRegInv(float64(a.Count)/size+1, assurance) / a.Hours
}

// HoursToAssure is how long a background without a false alarm must be for its bound to be a target.
func HoursToAssure(target float64) float64 { return Alarms{Hours: 1}.Upper() / target }

// Dispersion estimates that of count alarms, of which so many ordered pairs share a group, such as
// a speaker. concentration is the sum of the groups' squared shares of the hours, which is the chance that
// two independent alarms do. It is 1 unless more pairs share a group than that.
func Dispersion(count int, pairs, concentration float64) float64 {
	if count < 2 || concentration > 0.999 {
		return 1
	}
	k := float64(count)
	return min(k, max(1, 1+(pairs-k*(k-1)*concentration)/(k*(1-concentration))))
}

// leastCorrelation is assumed between two takes by one speaker, however alike the speakers in the data look.
// A few speakers with few misses cannot show that the next one would be missed far more often.
const leastCorrelation = 0.05

// Clustered is the interval for a proportion, given each speaker's count and number of clips. Counts need not be whole.
// It is Korn and Graubard's: the exact interval for as many independent clips as these are worth.
func Clustered(counts, clips []float64) Interval {
	var k, n, squares float64
	for i, m := range clips {
		k += counts[i]
		n += m
		squares += m * m
	}
	p := min(1, k/n)
	if speakers := float64(len(clips)); speakers > 1 && speakers < n {
		takes := squares / n
		effect := 1 + (takes-1)*leastCorrelation
		if 0 < p && p < 1 {
			effect = max(effect, n*variance(counts, clips)/(p*(1-p)))
		}
		// The variance is itself uncertain, but a speaker's takes are never worth less than one.
		uncertain := studentsT(speakers).Quantile(1-tail) / mathext.NormalQuantile(1-tail)
		n /= min(takes, effect*uncertain*uncertain)
	}
	in := Interval{High: 1}
	if p > 0 {
		in.Low = mathext.InvRegIncBeta(p*n, n-p*n+1, tail)
	}
	if p < 1 {
		in.High = mathext.InvRegIncBeta(p*n+1, n-p*n, 1-tail)
	}
	return in
}

// variance is that of the ratio of the sums, over at least two independent groups.
func variance(counts, clips []float64) float64 {
	var k, n, residues float64
	for i, m := range clips {
		k += counts[i]
		n += m
	}
	for i, m := range clips {
		residue := counts[i] - k/n*m
		residues += residue * residue
	}
	groups := float64(len(clips))
	return residues / (n * n) * groups / (groups - 1)
}

func studentsT(groups float64) distuv.StudentsT { return distuv.StudentsT{Sigma: 1, Nu: groups - 1} }

// Paired is the two-sided p-value for two engines on the same clips, given each speaker's difference
// in misses. The difference must stand out both among the speakers and among the clips.
func Paired(differences, clips []float64) float64 {
	var sum, n, changed float64
	for i, d := range differences {
		sum += d
		n += clips[i]
		changed += math.Abs(d)
	}
	if sum == 0 || len(clips) < 2 {
		return 1
	}
	bySpeaker := studentsT(float64(len(clips))).Survival(math.Abs(sum) / n / math.Sqrt(variance(differences, clips)))
	byClip := distuv.UnitNormal.Survival(math.Abs(sum) / math.Sqrt(changed))
	return 2 * max(bySpeaker, byClip)
}
