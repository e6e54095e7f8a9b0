package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/options"
)

// picovoiceFlags are those of Picovoice's benchmark.py.
type picovoiceFlags struct {
	commonVoice, alexa, demand, output string
	addNoise                           bool
}

func (p *picovoiceFlags) declare() []options.Option {
	return options.Under("As in Picovoice's benchmark.py", []options.Option{
		{Value: &p.commonVoice, Flag: "common_voice_directory", Help: "the same as --background `DIR`"},
		{Value: &p.alexa, Flag: "alexa_directory", Help: "the same as --keyword alexa --positives `DIR`"},
		{Value: &p.demand, Flag: "demand_directory", Help: "the noise `DIR` for --add_noise"},
		{Value: &p.output, Flag: "output_directory", Help: "the same as --out `DIR`"},
		{Value: &p.addNoise, Flag: "add_noise", Help: "also run with --demand_directory's noise at 10 dB"},
	}...)
}

// apply turns the flags into the benchmark's own options.
func (p *picovoiceFlags) apply(b *options.Bench) error {
	if p.commonVoice != "" {
		b.Background = append(b.Background, p.commonVoice)
	}
	if p.alexa != "" {
		b.Keyword = cmp.Or(b.Keyword, "alexa")
		b.Positives = append(b.Positives, p.alexa)
	}
	switch {
	case p.demand != "" && (p.addNoise || len(b.SNRs) > 0):
		b.Noise = append(b.Noise, p.demand)
	case p.demand != "":
		fmt.Fprintln(stderr, "--demand_directory is not used without --add_noise.")
	case p.addNoise && len(b.Noise) == 0:
		return errors.New("--add_noise needs noise to mix in: give --demand_directory too")
	}
	if p.output != "" && b.Out != "" {
		return errors.New("give --out or --output_directory, not both")
	}
	b.Out = cmp.Or(b.Out, p.output)
	return nil
}
