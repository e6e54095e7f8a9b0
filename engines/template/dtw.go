package template

// A matcher aligns the end of the stream with one recording by dynamic time
// warping, a frame at a time. The word may start anywhere, and be spoken at
// between half and twice the recording's pace.
//
// Every frame of the recording counts exactly once on any path, so totals
// compare without normalising, and the last one over the length is a mean cosine.
type matcher struct {
	word []vector
	// now[j] is the best total for word[:j+1] ending on the newest frame;
	// before and earlier are the same for the two frames before it.
	now, before, earlier []float64
	// similar[j] is word[j] against the newest frame, and wasSimilar against the one before.
	similar, wasSimilar []float64
}

const unreached = -1e9

func newMatcher(word []vector) *matcher {
	column := func() []float64 {
		c := make([]float64, len(word))
		for i := range c {
			c[i] = unreached
		}
		return c
	}
	return &matcher{word, column(), column(), column(), column(), column()}
}

// next returns the similarity of the best match that ends on this frame: 1 for
// the recording itself.
func (m *matcher) next(v *vector) float64 {
	m.now, m.before, m.earlier = m.earlier, m.now, m.before
	m.similar, m.wasSimilar = m.wasSimilar, m.similar
	for j := range m.word {
		s := dot(&m.word[j], v)
		m.similar[j] = s
		if j == 0 {
			m.now[j] = s
			continue
		}
		best := max(m.before[j-1]+s, m.earlier[j-1]+(m.wasSimilar[j]+s)/2)
		if j >= 2 {
			best = max(best, m.before[j-2]+m.similar[j-1]+s)
		}
		m.now[j] = best
	}
	return m.now[len(m.word)-1] / float64(len(m.word))
}
