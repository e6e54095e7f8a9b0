package main

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/appliance/config"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

var update = flag.Bool("update", false, "rewrite docs/options.md")

const optionsIntroduction = `# Options

<!-- Written by "make options" from the declarations in cmd/piwwbench. Do not edit it. -->

This page lists the flags of every command, as ` + "`--help`" + ` does. Where there is a key, the option can also be set in
[the appliance's configuration](serve.md#configuration), which that page shows with the keys that only it has.

A flag that can be repeated also takes a list, as in ` + "`--engine porcupine snowboy`" + `.
`

// lastKey finds the innermost key, and the one around it, in YAML such as "watch: {listener: {kind: %s}}".
var lastKey = regexp.MustCompile(`(\w+): \{(?:run: old, )?((?:\w+: \{)?\w+): %s`)

// keyRows gives each command's configuration keys by flag, and the rows of its keys that have no flag.
func keyRows(t *testing.T) (keys map[string]map[string]string, flagless map[string]string) {
	keys = map[string]map[string]string{}
	flagless = map[string]string{}
	for _, where := range slices.Sorted(maps.Keys(sections)) {
		command, file, _ := strings.Cut(where, "|")
		command = strings.Fields(command)[0]
		parsed, err := config.Parse(fmt.Appendf(nil, file, ""), "/")
		must.OK(t, err)
		section := sections[where](parsed)
		yaml := settings(reflect.ValueOf(section).Elem(), file)
		if keys[command] == nil {
			keys[command] = map[string]string{}
		}
		for _, o := range section.Declare() {
			parts := lastKey.FindStringSubmatch(yaml[o.Value])
			if parts == nil {
				continue
			}
			key := "`" + parts[1] + "." + strings.ReplaceAll(parts[2], ": {", ".") + "`"
			if o.Flag == "" {
				flagless[command] += fmt.Sprintf("| | %s | | %s |\n", cell(o.Help), key)
			} else {
				keys[command][o.Flag] = key
			}
		}
	}
	return keys, flagless
}

var cellText = strings.NewReplacer("`", "", "|", `\|`, "<", `\<`, "*", `\*`)

func cell(help string) string { return cellText.Replace(help) }

func flagRow(f *pflag.Flag) string {
	value, help := pflag.UnquoteUsage(f)
	usual := strings.Trim(f.DefValue, "[]")
	if slices.Contains([]string{"false", "0", "0s"}, usual) {
		usual = ""
	}
	return fmt.Sprintf("| `%s` | %s | %s |", strings.TrimSpace("--"+f.Name+" "+value), cell(help), strings.ReplaceAll(usual, ",", ", "))
}

func commandSection(cmd *cobra.Command, keys map[string]string, flagless string) string {
	var rows strings.Builder
	cmd.Flags().SortFlags = false
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		rows.WriteString(flagRow(f))
		if keys != nil {
			rows.WriteString(" " + keys[f.Name] + " |")
		}
		rows.WriteString("\n")
	})
	text := fmt.Sprintf("\n## %s\n\n%s: `%s`\n", strings.TrimPrefix(cmd.CommandPath(), "piwwbench "), cmd.Short, cmd.UseLine())
	switch {
	case keys != nil:
		text += "\n| Flag | Meaning | Default | Key |\n|---|---|---|---|\n"
	case rows.Len() > 0:
		text += "\n| Flag | Meaning | Default |\n|---|---|---|\n"
	}
	return text + rows.String() + flagless
}

func TestTheOptionsPageIsCurrent(t *testing.T) {
	keys, flagless := keyRows(t)
	var page strings.Builder
	page.WriteString(optionsIntroduction)
	for _, cmd := range descendants(rootCommand()) {
		name := strings.TrimPrefix(cmd.CommandPath(), "piwwbench ")
		page.WriteString(commandSection(cmd, keys[name], flagless[name]))
	}
	path := filepath.Join(testenv.Root(), "docs", "options.md")
	if *update {
		must.OK(t, os.WriteFile(path, []byte(page.String()), 0o644))
	}
	if string(must.Read(t, path)) != page.String() {
		t.Error(`docs/options.md is out of date: run "make options"`)
	}
}

// keysOf lists the YAML keys of a type, at every depth.
func keysOf(t reflect.Type) (keys []string) {
	if t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		return keysOf(t.Elem())
	}
	if t.Kind() != reflect.Struct {
		return nil
	}
	for field := range t.Fields() {
		tag, tagged := field.Tag.Lookup("yaml")
		if !tagged {
			continue
		}
		if key, _, _ := strings.Cut(tag, ","); key != "" && key != "-" {
			keys = append(keys, key)
		}
		keys = append(keys, keysOf(field.Type)...)
	}
	return keys
}

// The keys that no flag stands for are described by hand.
func TestEveryKeyIsInTheManual(t *testing.T) {
	manual := slices.Concat(must.Read(t, testenv.Root(), "docs/options.md"), must.Read(t, testenv.Root(), "docs/serve.md"))
	keys := keysOf(reflect.TypeFor[config.Config]())
	if !slices.Contains(keys, "close_calls") || !slices.Contains(keys, "positives") {
		t.Fatalf("the keys are only %q", keys)
	}
	for _, key := range keys {
		if !regexp.MustCompile("[`. {\n]" + key + "[`.:]").Match(manual) {
			t.Errorf("neither page has the key %s", key)
		}
	}
}
