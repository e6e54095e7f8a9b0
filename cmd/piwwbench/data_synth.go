package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/console"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/synth"
	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/plain"
)

func synthCommand() *cobra.Command {
	var opts synth.Options
	var listFile string
	cmd := &cobra.Command{
		Use:   "synth --keyword WORD --out DIR",
		Short: "Synthesise takes of a wake word, and phrases that sound like it",
		Long: `Synthesise takes of a wake word, and phrases that sound like it.

It needs the Piper program ("pipx install piper-tts"), and downloads the voices
once. After an interruption, the same command goes on where it stopped.`,
		Example: `  piwwbench data synth --keyword "hey marvin" --out marvin/
  piwwbench data synth --keyword "hey marvin" --out marvin/ --near-miss "hey mum" --voice en_GB-alan-medium`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			listed, err := readPhrases(listFile)
			if err != nil {
				return fmt.Errorf("--near-miss-list: %w", err)
			}
			opts.NearMisses = append(opts.NearMisses, listed...)
			screen := console.New(os.Stderr)
			opts.Home = disk.Home()
			opts.Log = screen.Log()
			opts.Progress = screen.Progress
			summary, err := synth.Write(cmd.Context(), opts)
			screen.Clear()
			if err == nil {
				printSynthesised(opts, summary)
			}
			return err
		},
	}
	f := cmd.Flags()
	f.StringVar(&opts.Keyword, "keyword", "", "the wake `WORD` or phrase, written as it is to be read")
	f.StringVar(&opts.Dir, "out", "", "write the dataset to folder `DIR`")
	f.IntVar(&opts.Takes, "takes", 96, "make `N` takes of the phrase, half of them before a command")
	f.IntVar(&opts.Similar, "similar", 40, "find up to `N` near misses in the pronouncing dictionary")
	f.StringVar(&opts.Phones, "phones", "", "find them for these ARPAbet `PHONES`, such as \"S N OW B OY\" (default: the dictionary's)")
	f.StringArrayVar(&opts.NearMisses, "near-miss", nil, "add a near miss `PHRASE` of your own (repeatable)")
	f.StringVar(&listFile, "near-miss-list", "", "add the near misses in `FILE`, one on each line")
	f.StringArrayVar(&opts.Voices, "voice", synth.DefaultVoices, "a Piper `VOICE`: its name on the makers' hub, or an .onnx file (repeatable)")
	f.StringVar(&opts.Piper, "piper", "piper", "the `PATH` of the Piper program")
	f.Uint64Var(&opts.Seed, "seed", 1, "the `N` that chooses each clip's speaker, pace and pitch")
	return cmd
}

// readPhrases returns the lines of a file that are not blank, or none without a file.
func readPhrases(path string) (phrases []string, err error) {
	if path == "" {
		return nil, nil
	}
	saved, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, err := plain.Decode(saved)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for _, line := range strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if phrase := strings.Join(strings.Fields(line), " "); phrase != "" {
			phrases = append(phrases, phrase)
		}
	}
	return phrases, nil
}

func printSynthesised(opts synth.Options, s synth.Summary) {
	fmt.Fprintf(stdout, "%s has %d takes of %q, %d of near misses, and %d sentences as background. All are synthetic.\n",
		plain.Text(opts.Dir), s.Clips[dataset.Positives], opts.Keyword, s.Clips[dataset.Negatives], s.Clips[dataset.Background])
	if s.Kept > 0 {
		fmt.Fprintf(stdout, "%d of them were there already.\n", s.Kept)
	}
	if len(s.NearMisses) > 0 {
		title := "Near misses"
		if s.Sound != "" {
			title += " for " + s.Sound
		}
		fmt.Fprintf(stdout, "%s: %s\n", title, plain.Text(strings.Join(s.NearMisses, ", ")))
	}
	command := "piwwbench bench --keyword " + shellWord(opts.Keyword)
	for _, role := range []dataset.Role{dataset.Positives, dataset.Negatives, dataset.Background} {
		if s.Clips[role] > 0 {
			command += fmt.Sprintf(" --%s %s", role, shellWord(filepath.Join(opts.Dir, string(role))))
		}
	}
	fmt.Fprintf(stdout, "Next: %s\n", command)
}
