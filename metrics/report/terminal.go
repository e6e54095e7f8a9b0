package report

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/piwwbench/piwwbench/internal/plain"
)

// writeRows aligns a table. No cell can act on a terminal.
func writeRows(b *bytes.Buffer, rows [][]string) {
	var aligned bytes.Buffer
	table := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for _, cell := range row {
			fmt.Fprint(table, plain.Text(cell), "\t")
		}
		fmt.Fprintln(table)
	}
	_ = table.Flush()
	for line := range strings.Lines(aligned.String()) {
		fmt.Fprintln(b, strings.TrimRight(line, " \n"))
	}
}

// filledColumns leaves out those that have nothing but their heading, which is the first row.
func filledColumns(rows [][]string) [][]string {
	filled := make([][]string, len(rows))
	for column := range rows[0] {
		if slices.ContainsFunc(rows[1:], func(row []string) bool { return row[column] != "" }) {
			for i, row := range rows {
				filled[i] = append(filled[i], row[column])
			}
		}
	}
	return filled
}

func writeSentences(b *bytes.Buffer, sentences []string) {
	for _, sentence := range sentences {
		fmt.Fprintln(b, plain.Text(sentence))
	}
}
