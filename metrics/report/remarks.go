package report

import (
	"slices"

	"github.com/piwwbench/piwwbench/metrics"
)

// A remark is said once, with the engines that it holds for. Its text is the first engine's.
type remark struct {
	kind, text string
	engines    []string
}

// remarks are in the order in which their kinds first came.
type remarks []remark

func (r *remarks) add(kind, text, engine string) {
	i := slices.IndexFunc(*r, func(m remark) bool { return m.kind == kind })
	if i < 0 {
		i = len(*r)
		*r = append(*r, remark{kind: kind, text: text})
	}
	(*r)[i].engines = append((*r)[i].engines, engine)
}

// engineNotes says each engine's note, and one that several have only once.
func engineNotes(engines []metrics.Engine) (sentences []string) {
	var notes remarks
	for _, e := range engines {
		if e.Note != "" {
			notes.add(e.Note, e.Note, e.Engine)
		}
	}
	for _, note := range notes {
		subject := note.engines[0]
		if len(note.engines) > 1 {
			subject = "Each of " + some(note.engines, "and")
		}
		sentences = append(sentences, subject+" is "+note.text+".")
	}
	return sentences
}

// byReason gives the engines that did not run for one reason a single entry.
func byReason(problems []metrics.Problem) (grouped []metrics.Problem) {
	var reasons remarks
	for _, p := range problems {
		reasons.add(p.Reason, p.Reason, p.Engine)
	}
	for _, reason := range reasons {
		grouped = append(grouped, metrics.Problem{Engine: list(reason.engines, "and"), Reason: reason.text})
	}
	return grouped
}
