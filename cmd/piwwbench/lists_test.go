package main

import (
	"os"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/piwwbench/piwwbench/internal/test/must"
)

func spread(line string) string {
	args, err := spreadLists(rootCommand(), strings.Fields(line))
	if err != nil {
		return err.Error()
	}
	return strings.Join(args, " ")
}

func TestSpreadLists(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, dir := range []string{"speech", "snowboy", "old", "new", "2"} {
		must.OK(t, os.Mkdir(dir, 0o700))
	}
	for line, want := range map[string]string{
		"bench --background a b --json":                 "bench --background a --background b --json",
		"bench --snr -5 0 --snr=10 -2.5":                "bench --snr -5 --snr 0 --snr=10 --snr -2.5",
		"bench --keyword smart mirror":                  "",
		"listen --listener dinkum simple":               "",
		"data record --column a=1 b=2":                  "data record --column a=1 --column b=2",
		"profile --engine template porcupine":           "profile --engine template --engine porcupine",
		"profile --engine template exec:a=b.sh speech":  "profile --engine template --engine exec:a=b.sh speech",
		"profile --engine template speech porcupine":    "",
		"profile --engine template --paced porcupine":   "",
		"profile --engine template -- porcupine":        "",
		"profile --engine template ./snowboy":           "",
		"profile --engine template snowboy":             `"snowboy" could be a value of --engine or a path: write --engine snowboy for the one, or ./snowboy for the other`,
		"profile --engine template snowbo":              `"snowbo" is neither a value of --engine nor a file or folder`,
		"check --listener dinkum simple -v a.yaml":      "check --listener dinkum --listener simple -v a.yaml",
		"check --engine template porcupine a.yaml":      "check --engine template --engine porcupine a.yaml",
		"detect --engine template snowboy":              "",
		"detect --engine template porcupine a.wav":      "detect --engine template --engine porcupine a.wav",
		"report --target 0.5 1 old":                     "report --target 0.5 --target 1 old",
		"report --target 1 2":                           "",
		"data inspect --exclude-word a b speech":        "data inspect --exclude-word a --exclude-word b speech",
		"data inspect --exclude-word a b nowhere":       "data inspect --exclude-word a --exclude-word b nowhere",
		"compare --engine a b old new":                  "compare --engine a --engine b old new",
		"compare old new --condition clean noisy-10db":  "compare old new --condition clean --condition noisy-10db",
		"compare --engine a b neither nowhere":          "compare --engine a --engine b neither nowhere",
		"compare --engine template snowboy ./old ./new": `"snowboy" could be a value of --engine or a path: write --engine snowboy for the one, or ./snowboy for the other`,
	} {
		if want == "" {
			want = line
		}
		if got := spread(line); got != want {
			t.Errorf("%s: got %s", line, got)
		}
	}
}

func TestEveryRepeatableFlagTakesAList(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, cmd := range descendants(rootCommand()) {
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if _, repeatable := f.Value.(pflag.SliceValue); !repeatable {
				return
			}
			value := map[string]string{"engine": "template", "listener": "simple"}[f.Name]
			if value == "" {
				value = "1"
			}
			start := strings.TrimPrefix(cmd.CommandPath(), "piwwbench ")
			for range 2 {
				if cmd.ValidateArgs(strings.Fields(start)[len(strings.Fields(cmd.CommandPath()))-1:]) != nil {
					start += " path/"
				}
			}
			flag := " --" + f.Name + " " + value
			if got := spread(start + flag + " " + value); got != start+flag+flag {
				t.Errorf("got %s", got)
			}
		})
	}
}
