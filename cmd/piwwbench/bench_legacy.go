package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/options"
)

// legacyFlags are those of Picovoice's benchmark.py.
type legacyFlags struct {
	commonVoice, alexa, demand, output string
	addNoise                           bool
}

func (l *legacyFlags) add(f *pflag.FlagSet) {
	f.StringVar(&l.commonVoice, "common_voice_directory", "", "the same as --background `DIR`")
	f.StringVar(&l.alexa, "alexa_directory", "", "the same as --keyword alexa --positives `DIR`")
	f.StringVar(&l.demand, "demand_directory", "", "the noise `DIR` for --add_noise")
	f.StringVar(&l.output, "output_directory", "", "the same as --out `DIR`")
	f.BoolVar(&l.addNoise, "add_noise", false, "also run with --demand_directory's noise at 10 dB")
}

func (l *legacyFlags) apply(b *options.Bench, out *string) error {
	if l.commonVoice != "" {
		b.Background = append(b.Background, l.commonVoice)
	}
	if l.alexa != "" {
		b.Keyword, b.Positives = cmp.Or(b.Keyword, "alexa"), append(b.Positives, l.alexa)
	}
	switch {
	case l.demand != "" && (l.addNoise || len(b.SNRs) > 0):
		b.Noise = append(b.Noise, l.demand)
	case l.demand != "":
		fmt.Fprintln(stderr, "--demand_directory is not used without --add_noise.")
	case l.addNoise && len(b.Noise) == 0:
		return errors.New("--add_noise needs noise to mix in: give --demand_directory too")
	}
	if l.output != "" && *out != "" {
		return errors.New("give --out or --output_directory, not both")
	}
	*out = cmp.Or(*out, l.output)
	return nil
}
