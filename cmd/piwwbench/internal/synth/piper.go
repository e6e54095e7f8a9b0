package synth

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const howToGetPiper = `install it with "pipx install piper-tts" (Debian's package "piper" is another program), or name it with --piper PATH`

// piper is the path of the Piper program. Text reaches it only on its standard input.
type piper string

func findPiper(ctx context.Context, name string) (piper, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("the speech synthesiser Piper is missing (%w): %s", err, howToGetPiper)
	}
	if help, err := piper(path).run(ctx, "", "--help"); ctx.Err() != nil {
		return "", ctx.Err()
	} else if err != nil || !strings.Contains(help, "--volume") {
		return "", fmt.Errorf("%s is not the speech synthesiser Piper, 1.3 or later, or cannot start (%s): %s", path, lastLine(help), howToGetPiper)
	}
	return piper(path), nil
}

// run returns all that Piper printed.
func (p piper) run(ctx context.Context, input string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, string(p), args...)
	cmd.Env = append(os.Environ(), "PYTHONUTF8=1", "ORT_DISABLE_TELEMETRY=1")
	cmd.Stdin = strings.NewReader(input)
	cmd.WaitDelay = time.Second
	out, err := cmd.CombinedOutput()
	return string(bytes.TrimSpace(out)), err
}

func lastLine(text string) string { return text[strings.LastIndexByte(text, '\n')+1:] }

// speak writes a WAV file for each line into an empty folder, and returns their paths in the lines' order.
func (p piper) speak(ctx context.Context, r reading, lines []string, dir string) ([]string, error) {
	// Piper's own randomness takes no seed, so it is turned off.
	args := []string{
		"--model", r.voice.path, "--output-dir", dir, "--volume", "0.5",
		"--length-scale", fmt.Sprint(100 / float64(r.pace)), "--noise-scale", "0", "--noise-w-scale", "0",
	}
	if r.voice.speakers > 1 {
		args = append(args, "--speaker", strconv.Itoa(r.speaker))
	}
	if out, err := p.run(ctx, strings.Join(lines, "\n")+"\n", args...); err != nil {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("piper failed with the voice %s: %w: %s", r.voice.path, err, lastLine(out)))
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	if len(entries) != len(lines) {
		return nil, fmt.Errorf("piper wrote %d files for %d lines", len(entries), len(lines))
	}
	var paths []string
	for _, e := range entries {
		paths = append(paths, filepath.Join(dir, e.Name()))
	}
	// The names are readings of a clock, so a longer one is later.
	slices.SortStableFunc(paths, func(a, b string) int { return len(a) - len(b) })
	return paths, nil
}
