package report

import "slices"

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
