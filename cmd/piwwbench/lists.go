package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/harness/listener"
)

// spreadLists lets every repeatable flag take "--engine A B" for "--engine A --engine B",
// as a shell's glob would give it. A command's own arguments are paths, so there the
// list ends at the first word that is a path or cannot be a value of the flag.
func spreadLists(root *cobra.Command, args []string) ([]string, error) {
	cmd, _, err := root.Find(args)
	if err != nil {
		return args, nil //nolint:nilerr // running the command reports it
	}
	words, err := readWords(cmd, args)
	if err != nil {
		return nil, err
	}
	if err := settleCount(cmd, words); err != nil {
		return nil, err
	}
	var out []string
	for _, w := range words {
		if w.further {
			out = append(out, "--"+w.list)
		}
		out = append(out, w.text)
	}
	return out, nil
}

// A word is one element of a command line.
type word struct {
	text string
	// list is the repeatable flag that the word could be a further value of, if any.
	list string
	// further means that it is taken for such a value, and argument that it is the command's own.
	further, argument bool
}

func readWords(cmd *cobra.Command, args []string) ([]word, error) {
	words := make([]word, len(args))
	path := strings.Fields(cmd.CommandPath())[1:]
	var list string
	var valueDue, flagsEnded bool
	for i, text := range args {
		w := &words[i]
		w.text = text
		switch {
		case flagsEnded:
			w.argument = true
		case valueDue:
			valueDue = false
		case text == "--":
			flagsEnded = true
		case strings.HasPrefix(text, "-") && !isNumber(text):
			list, valueDue = readFlag(cmd, text)
		case len(path) > 0:
			path = path[1:]
		case list == "":
			w.argument = true
		default:
			if err := w.follow(cmd, list); err != nil {
				return nil, err
			}
			if w.argument {
				list = ""
			}
		}
	}
	return words, nil
}

// readFlag returns the flag's name if it is repeatable, and whether the next word is its value.
func readFlag(cmd *cobra.Command, text string) (list string, valueDue bool) {
	name, _, hasValue := strings.Cut(strings.TrimPrefix(text, "--"), "=")
	f := cmd.Flags().Lookup(name)
	if f == nil {
		return "", false
	}
	if kind := f.Value.Type(); strings.HasSuffix(kind, "Slice") || strings.HasSuffix(kind, "Array") {
		list = name
	}
	return list, !hasValue && f.NoOptDefVal == ""
}

// follow decides what a word is that comes after a value of a repeatable flag.
func (w *word) follow(cmd *cobra.Command, list string) error {
	takesArguments := cmd.ValidateArgs(nil) != nil || cmd.ValidateArgs([]string{w.text}) == nil
	if !takesArguments {
		w.list = list
		w.further = true
		return nil
	}
	fits, certain := couldBeValue(cmd, list, w.text)
	_, err := os.Lstat(w.text)
	isPath := err == nil
	// Where paths are optional, either reading makes a valid command line.
	if certain && strings.Contains(cmd.Use, "[PATH") {
		if fits && isPath {
			return w.ambiguous(list)
		}
		if !fits && !isPath && !strings.ContainsAny(w.text, "/.") {
			return fmt.Errorf("%q is neither a value of --%s nor a file or folder", w.text, list)
		}
	}
	if fits {
		w.list = list
	}
	w.further = fits && !isPath
	w.argument = !w.further
	return nil
}

func (w *word) ambiguous(list string) error {
	return fmt.Errorf("%[1]q could be a value of --%[2]s or a path: write --%[2]s %[1]s for the one, or ./%[1]s for the other", w.text, list)
}

// couldBeValue reports whether a word looks like a value of a repeatable flag,
// and whether that is certain because the flag's values are known beforehand.
func couldBeValue(cmd *cobra.Command, list, text string) (fits, certain bool) {
	switch {
	case cmd.Name() == "compare":
		return !strings.HasSuffix(text, "/"), false // labels are free text
	case list == "engine":
		name, _, _ := strings.Cut(text, ":")
		return slices.Contains(engines.Names(), name), true
	case list == "listener":
		kind, _, _ := strings.Cut(text, ",")
		return slices.Contains(listener.Kinds(), kind), true
	case list == "target":
		first, _, _ := strings.Cut(text, ",")
		return isNumber(first), true
	}
	return !strings.ContainsAny(text, "/."), false
}

// settleCount deals with a reading that leaves the command a wrong number of arguments.
// With too many, a value of a list is also the name of a path. With too few, the
// last values are paths that do not exist, which the command then reports.
func settleCount(cmd *cobra.Command, words []word) error {
	var arguments []string
	for _, w := range words {
		if w.argument {
			arguments = append(arguments, w.text)
		}
	}
	if cmd.ValidateArgs(arguments) == nil {
		return nil
	}
	for n := range arguments {
		doubtful := slices.IndexFunc(words, func(w word) bool { return w.argument && w.list != "" })
		if doubtful >= 0 && cmd.ValidateArgs(arguments[:n]) == nil {
			return words[doubtful].ambiguous(words[doubtful].list)
		}
	}
	var taken []*word
	for i, w := range slices.Backward(words) {
		if !w.further {
			continue
		}
		taken = append(taken, &words[i])
		if arguments = append(arguments, w.text); cmd.ValidateArgs(arguments) == nil {
			for _, w := range taken {
				w.further = false
			}
			return nil
		}
	}
	return nil
}

func isNumber(text string) bool {
	_, err := strconv.ParseFloat(text, 64)
	return err == nil
}
