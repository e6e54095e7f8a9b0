package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/appliance/config"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

// The sections of a configuration file, around a key and its value, and the commands that they stand for.
const (
	benchKey     = "bench|jobs: [{name: a, bench: {%s}}]"
	roomKey      = "bench|jobs: [{name: a, bench: {microphone: {%s}}}]"
	profileKey   = "profile|jobs: [{name: a, profile: {%s}}]"
	checkKey     = "check|jobs: [{name: a, check: {%s}}]"
	watchKey     = "listen|watch: {%s}"
	watchRoomKey = "listen|watch: {microphone: {%s}}"
	baselineKey  = "compare old new|jobs: [{name: a, bench: , baseline: {run: old, %s}}]"
)

// numberOptions holds each option that is a number, with values that it accepts and refuses.
var numberOptions = []struct{ section, key, accepted, refused string }{
	{benchKey, "tail", "1ms 2s", "0s 0 -1s 1"},
	{benchKey, "jobs", "1 08", "0 -1 1.5 00"},
	{benchKey, "max_settings", "0 1", "-1"},
	{benchKey, "hours", "0 0.5 2", "-1"},
	{benchKey, "engine_timeout", "1s", "0s -1s"},
	{benchKey, "max_unusable", "0 0% 100%", "-1% some"},
	{benchKey, "playable", "0 500", "all"},
	{benchKey, "seed", "0 09", "-1"},
	{benchKey, "min_up_votes", "0 3", "x"},
	{benchKey, "max_down_votes", "0 3", "x"},
	{benchKey, "file_channel", "1 6", "0 -1"},
	{roomKey, "channel", "1", "0 -1"},
	{roomKey, "rate", "0 48000", "-1"},
	{profileKey, "length", "1s", "0s -1s"},
	{profileKey, "runs", "1", "0 -1"},
	{profileKey, "engine_timeout", "1s", "0s -1s"},
	{profileKey, "file_channel", "1 6", "0 -1"},
	{checkKey, "settle", "1ms", "0s -1s"},
	{checkKey, "engine_timeout", "1s", "0s -1s"},
	{watchKey, "engine_timeout", "1s", "0s -1s"},
	{watchKey, "file_channel", "1 6", "0 -1"},
	{watchRoomKey, "channel", "1", "0 -1"},
	{watchRoomKey, "rate", "0 48000", "-1"},
	{baselineKey, "target", "0.5", "0 -1"},
	{baselineKey, "cost_margin", "1% 30", "0% 0 -5%"},
}

// parseFlags takes a command line as far as its command's work, and returns the command.
func parseFlags(args ...string) (*cobra.Command, error) {
	root := rootCommand()
	for _, cmd := range descendants(root) {
		cmd.RunE = func(*cobra.Command, []string) error { return nil }
	}
	root.SetArgs(args)
	return root.ExecuteC()
}

func TestAKeyAndItsFlagTakeTheSameValues(t *testing.T) {
	for _, o := range numberOptions {
		command, file, _ := strings.Cut(o.section, "|")
		for values, want := range map[string]bool{o.accepted: true, o.refused: false} {
			for value := range strings.FieldsSeq(values) {
				flag := "--" + strings.ReplaceAll(o.key, "_", "-") + "=" + value
				if _, err := parseFlags(append(strings.Fields(command), flag)...); (err == nil) != want {
					t.Errorf("%s %s gave %v", command, flag, err)
				}
				text := fmt.Sprintf(file, o.key+": "+value)
				if _, err := config.Parse([]byte(text), "/"); (err == nil) != want {
					t.Errorf("%s gave %v", text, err)
				}
			}
		}
	}
}

// A number that is added to a command and to its section needs a row in the table.
func TestEveryNumberIsInTheTable(t *testing.T) {
	listed := map[string]bool{}
	for _, o := range numberOptions {
		command, _, _ := strings.Cut(o.section, "|")
		listed[command+" --"+strings.ReplaceAll(o.key, "_", "-")] = true
	}
	// These have no key of their name.
	listed["listen --duration"] = true
	listed["listen --max-captures"] = true
	for _, command := range []string{"bench", "profile", "check", "listen", "compare old new"} {
		cmd, err := parseFlags(strings.Fields(command)...)
		must.OK(t, err)
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			number := slices.Contains([]string{"int", "uint64", "float64", "duration", "percent"}, f.Value.Type())
			if name := command + " --" + f.Name; number && !listed[name] {
				t.Errorf("%s is not in the table", name)
			}
		})
	}
}

func TestLeadingZerosAreNotOctal(t *testing.T) {
	cmd, err := parseFlags("bench", "--seed", "010")
	must.OK(t, err)
	if got := cmd.Flag("seed").Value.String(); got != "10" {
		t.Errorf("got %s", got)
	}
}

func TestAZeroIsRefusedThroughAnAliasOrAMerge(t *testing.T) {
	for _, text := range []string{
		"jobs: [{name: a, bench: {playable: &none 0, jobs: *none}}]",
		"jobs: [{name: a, bench: {<<: {jobs: '0'}}}]",
	} {
		if _, err := config.Parse([]byte(text), "/"); err == nil || err.Error() != "line 1: jobs must be at least 1" {
			t.Errorf("%s gave %v", text, err)
		}
	}
}

func TestTildeIsTheHomeFolder(t *testing.T) {
	t.Setenv("HOME", "/home/pi")
	cmd, err := parseFlags("bench", "--out=~/run", "--positives=~/takes", "--keyword=~")
	must.OK(t, err)
	c, err := config.Parse([]byte(`{state_dir: ~/state, jobs: [{name: a, bench: {positives: "~", noise: ~noise, engines: "template:enroll=~/me"}}]}`), "/etc")
	must.OK(t, err)
	b := c.Jobs[0].Bench
	got := fmt.Sprintln(cmd.Flag("out").Value, cmd.Flag("positives").Value, cmd.Flag("keyword").Value, c.StateDir, b.Positives, b.Noise, b.Engines)
	if want := "/home/pi/run [/home/pi/takes] ~ /home/pi/state [/home/pi] [/etc/~noise] [template:enroll=/home/pi/me]\n"; got != want {
		t.Errorf("got %s", got)
	}
}
