package inspect

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/internal/plain"
)

// shown is how many files of each kind the table names.
const shown = 5

// Table writes the reports for people.
func Table(w io.Writer, reports []Report) error {
	var b strings.Builder
	for i, r := range reports {
		if i > 0 {
			b.WriteByte('\n')
		}
		fmt.Fprintf(&b, "%s\n  Layout      %s, as %s\n", plain.Text(r.Path), r.Layout, r.Role)
		length := time.Duration(r.Hours * float64(time.Hour)).Round(100 * time.Millisecond)
		fmt.Fprintf(&b, "  Used        %d, lasting %.2f h (%v)\n", r.Clips, r.Hours, length)
		var leftOut int
		for _, l := range r.LeftOut {
			leftOut += l.Clips
		}
		fmt.Fprintf(&b, "  Left out    %d\n", leftOut)
		for _, l := range r.LeftOut {
			fmt.Fprintf(&b, "    %d: %s\n", l.Clips, l.Reason)
		}
		list(&b, "Unreadable", r.Unreadable, func(s dataset.Skipped) string { return plain.Text(s.File) + ": " + plain.Text(s.Reason) })
		list(&b, "Silent", r.Silent, plain.Text)
		list(&b, "Clipped", r.Clipped, plain.Text)
		list(&b, "Cut", r.Cut, plain.Text)
		list(&b, "Duplicates", r.Duplicates, func(d Duplicate) string { return plain.Text(d.File) + ": the same as " + plain.Text(d.SameAs) })
		for _, warning := range r.Warnings {
			fmt.Fprintf(&b, "  Warning: %s\n", plain.Text(warning))
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func list[T any](b *strings.Builder, title string, items []T, text func(T) string) {
	fmt.Fprintf(b, "  %-11s %d\n", title, len(items))
	for _, item := range items[:min(shown, len(items))] {
		fmt.Fprintf(b, "    %s\n", text(item))
	}
	if len(items) > shown {
		fmt.Fprintf(b, "    and %d more, which --json lists\n", len(items)-shown)
	}
}
