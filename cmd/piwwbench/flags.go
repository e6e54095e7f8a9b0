package main

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/piwwbench/piwwbench/engines/worker"
)

const specHelp = `NAME[:key=value,…], such as snowboy:setting=0.4/0.5; "piwwbench engines NAME" lists the keys`

func timeoutFlag(cmd *cobra.Command, timeout *time.Duration) {
	cmd.Flags().DurationVar(timeout, "engine-timeout", worker.DefaultTimeout, "give up on an engine that takes this long to load, or over one second of audio")
}

// spreadLists lets bench, which has no other arguments, take "--background A B"
// for "--background A --background B", as a shell's glob would give it.
func spreadLists(args []string) []string {
	if len(args) == 0 || args[0] != "bench" {
		return args
	}
	lists := []string{"--positives", "--background", "--noise", "--snr", "--engine", "--target"}
	var out []string
	var flag string
	for _, arg := range args {
		_, err := strconv.ParseFloat(arg, 64)
		if strings.HasPrefix(arg, "-") && err != nil {
			flag, _, _ = strings.Cut(arg, "=")
		} else if slices.Contains(lists, flag) && out[len(out)-1] != flag {
			out = append(out, flag)
		}
		out = append(out, arg)
	}
	return out
}
