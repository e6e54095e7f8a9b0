package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/mic"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/audio/room"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/options"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/roomfolder"
	"github.com/piwwbench/piwwbench/internal/plain"
)

func roomCommand() *cobra.Command {
	var (
		devices mic.Room
		out     string
		level   float64
		asJSON  bool
	)
	cmd := &cobra.Command{
		Use:   "room --out DIR",
		Short: "Measure your own room, for bench --rooms",
		Long: `Measure your own room with a speaker and the microphone, for bench --rooms.

Put the speaker where you would stand, at the volume of speech. It plays two rising
tones. Keep still until the result is printed, which takes about 15 seconds.
Each measurement adds an impulse response and a recording of the room's noise to
the folder. One that is clipped, too noisy or lost audio is refused.`,
		Example: `  piwwbench data room --out kitchen/
  piwwbench data room --out kitchen/ --speaker hdmi --device respeaker --level -12`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if out == "" {
				return errors.New("name a folder for the measurement with --out")
			}
			folder := roomfolder.Folder(out)
			if err := folder.Check(); err != nil {
				return fmt.Errorf("%w: name another folder with --out", err)
			}
			sweeps, err := room.Sweeps(level)
			if err != nil {
				return fmt.Errorf("--level: %w", err)
			}
			if err := devices.Microphone.Check(); err != nil {
				return err
			}
			devices.Speaker.Backend = devices.Microphone.Backend
			result, err := measureRoom(cmd.Context(), &devices, sweeps, folder)
			if err != nil {
				return withRemedy(err)
			}
			return failed(printResult(result, asJSON, printRoom))
		},
	}
	f := cmd.Flags()
	f.StringVar(&out, "out", "", "add the measurement to folder `DIR`")
	f.Float64Var(&level, "level", room.DefaultLevel, "the sweep's peak in `DB` of full scale, from -60 to -1")
	f.StringVar(&devices.Speaker.Device, "speaker", "", "the speaker's ID, or part of its `NAME` (default: the system's)")
	f.BoolVar(&asJSON, "json", false, "print the result as JSON")
	options.Bind(cmd, options.Microphone(&devices.Microphone)...)
	return cmd
}

type roomResult struct {
	RT60      float64  `json:"rt60_seconds"`
	Clarity   float64  `json:"clarity_db"`
	Depth     float64  `json:"decay_range_db"`
	Peak      float64  `json:"peak_dbfs"`
	NoiseRMS  *float64 `json:"noise_dbfs"`
	Response  string   `json:"response"`
	NoiseFile string   `json:"noise,omitempty"`
	Command   string   `json:"command"`
	Warnings  []string `json:"warnings"`
}

func measureRoom(ctx context.Context, devices *mic.Room, sweeps []int16, folder roomfolder.Folder) (roomResult, error) {
	fmt.Fprintln(stderr, "Playing two sweeps, and then listening to the room. Keep still for 15 seconds.")
	heard, err := devices.Listen(ctx, audio.FromSamples(sweeps), room.Quiet)
	if err != nil {
		return roomResult{}, err
	}
	m, err := room.Measure(heard)
	if err != nil {
		return roomResult{}, err
	}
	files, err := folder.Add(m)
	if err != nil {
		return roomResult{}, failed(err)
	}
	round := func(v float64) float64 { return math.Round(1000*v) / 1000 }
	r := roomResult{
		RT60: round(m.RT60), Clarity: m.Clarity, Depth: round(m.Depth), Peak: round(m.Peak),
		Response: files.Response, NoiseFile: files.Noise, Warnings: []string{},
		Command: "piwwbench bench --condition room --rooms " + pathWord(folder.Responses()),
	}
	if m.Noise != nil {
		r.NoiseRMS = new(round(pcm.LevelOf(m.Noise).RMS()))
		r.Command += " --condition room+noise --noise " + pathWord(folder.Noise())
	} else {
		r.Warnings = append(r.Warnings, "No noise was saved, because the microphone gave digital silence after the sweeps. If it has a noise gate, turn that off and measure again.")
	}
	if m.RT60 < 0.1 {
		r.Warnings = append(r.Warnings, "There is hardly a room in this. Check that --device is a microphone and not the speaker's monitor, and that the speaker stands where you would.")
	}
	return r, nil
}

// pathWord keeps a path from being read as a flag.
func pathWord(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	return shellWord(path)
}

// withRemedy adds what to do about a measurement that was refused.
func withRemedy(err error) error {
	var remedy string
	switch {
	case errors.Is(err, room.ErrNotHeard):
		remedy = "Check that the speaker is on, awake and turned up, and that the microphone is not muted. \"piwwbench listen --devices\" lists the names for --speaker and --device."
	case errors.Is(err, room.ErrClipped):
		remedy = "Lower --level by 10, or turn down the speaker or the microphone's gain."
	case errors.Is(err, room.ErrNoisy):
		remedy = "Turn up the speaker or raise --level, or turn off what makes the noise."
	case errors.Is(err, room.ErrLostAudio), errors.Is(err, mic.ErrLostAudio):
		remedy = "Stop other busy programs, keep still, and measure again. If it happens again, use a wired speaker, and turn off the microphone's gain control and echo cancelling."
	case errors.Is(err, room.ErrDisturbed):
		remedy = "Measure again, and keep still until the result is printed."
	default:
		return err
	}
	return failed(fmt.Errorf("%w\nNothing was saved. %s", err, remedy))
}

func printRoom(w io.Writer, r roomResult) error {
	var text strings.Builder
	fmt.Fprintf(&text, "RT60: %.2f s. A sound takes that long to die away, which is %s.\n", r.RT60, describeRT60(r.RT60))
	fmt.Fprintf(&text, "Clarity (C50): %.1f dB. %s.\n", r.Clarity, describeClarity(r.Clarity))
	fmt.Fprintf(&text, "The sweep peaked at %.0f dBFS, and its decay was followed for %.0f dB.\n", r.Peak, r.Depth)
	fmt.Fprintf(&text, "Saved %s\n", plain.Text(r.Response))
	if r.NoiseRMS != nil {
		fmt.Fprintf(&text, "Saved %s, the room's noise at %.0f dBFS\n", plain.Text(r.NoiseFile), *r.NoiseRMS)
	}
	for _, warning := range r.Warnings {
		fmt.Fprintln(&text, warning)
	}
	fmt.Fprintf(&text, "\nTry it on the built-in sample, or add your own --keyword, --positives and --background:\n  %s\n", r.Command)
	_, err := io.WriteString(w, text.String())
	return err
}

// describeRT60 goes by the quartiles of 30 measured homes.
func describeRT60(seconds float64) string {
	switch {
	case seconds < 0.43:
		return "short for a home"
	case seconds <= 0.8:
		return "usual for a home"
	}
	return "long for a home"
}

// describeClarity goes by the quartiles of the same homes.
func describeClarity(c50 float64) string {
	switch {
	case c50 < 1.8:
		return "Reverberation smears speech more than in most homes"
	case c50 <= 11.5:
		return "Reverberation smears speech about as much as in most homes"
	}
	return "Speech arrives more clearly than in most homes"
}
