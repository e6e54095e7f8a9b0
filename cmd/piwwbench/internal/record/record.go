// Package record prompts for takes of a wake word, and keeps them in a folder with a manifest.
package record

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/internal/plain"
)

// mostRefusals in a row end a recording that nobody watches.
const mostRefusals = 5

// A Recorder adds takes to a folder. It must be closed.
type Recorder struct {
	// Saved names the takes that this recorder has added.
	Saved []string

	opts   Options
	folder *folder
	out    io.Writer
}

// New checks the options and the folder. Prompts go to out.
func New(opts Options, out io.Writer) (*Recorder, error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
	f, err := openFolder(opts.Dir)
	if err != nil {
		return nil, err
	}
	r := &Recorder{opts: opts, folder: f, out: out}
	unlisted, err := f.survey(strings.TrimSpace(opts.Keyword))
	if err != nil {
		r.Close()
		return nil, err
	}
	if len(unlisted) > 0 {
		fmt.Fprintf(out, "Warning: a benchmark uses only what %s lists. Add rows for the recordings that are not in it: %s (%d in all).\n",
			manifestName, plain.Text(unlisted[0]), len(unlisted))
	}
	return r, nil
}

// Close releases the folder.
func (r *Recorder) Close() { _ = r.folder.lock.Close() }

// Run records until there are enough takes, or the answers end or say to stop.
// Each take is saved at once, so an error loses none.
func (r *Recorder) Run(ctx context.Context, src Source, answers io.Reader) error {
	ctx, cancel := context.WithCancel(ctx)
	t := startTape(ctx, src, int(audio.Samples(r.opts.Length)))
	defer func() {
		cancel()
		<-t.ended
	}()
	c := conversation{Recorder: r, tape: t}
	err := c.hold(lines(ctx, answers))
	// Ctrl-C also ends the microphone and the answers, and must not pass for either.
	return cmp.Or(ctx.Err(), err)
}

// A conversation is the state between two answers.
type conversation struct {
	*Recorder
	tape *tape
	// refused is the last take if it was not saved, and refusals how many in a row were not.
	refused  []int16
	refusals int
	// redoing means that the next take replaces the last that was saved.
	redoing bool
}

func (c *conversation) finished() bool { return !c.redoing && len(c.Saved) == c.opts.Takes }

func (c *conversation) hold(answers <-chan string) error {
	// A person is asked once more at the end, and may redo the last take.
	for c.opts.Attended || !c.finished() {
		c.ask()
		select {
		case <-c.tape.ended:
			return c.tape.err
		case answer, ok := <-answers:
			if !ok || answer == "q" || answer == "" && c.finished() {
				return nil
			}
			if err := c.follow(answer); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *conversation) ask() {
	question := fmt.Sprintf("Take %d of %d. Enter records", len(c.Saved)+1, c.opts.Takes)
	if c.redoing {
		question = fmt.Sprintf("Take %d again. Enter records", len(c.Saved))
	} else if c.finished() {
		question = "That is all. Enter finishes"
	}
	if c.refused != nil {
		question += ", k keeps that one anyway"
	}
	if len(c.Saved) > 0 && !c.redoing {
		question += fmt.Sprintf(", r redoes take %d", len(c.Saved))
	}
	fmt.Fprintln(c.out, question+", q stops.")
}

func (c *conversation) follow(answer string) error {
	switch {
	case answer == "":
		return c.take()
	case answer == "r" && len(c.Saved) > 0:
		c.redoing = true
		return c.take()
	case answer == "k" && c.refused != nil:
		return c.keep(c.refused)
	case !c.opts.Attended:
		return fmt.Errorf("the answer %.20q is not one of those offered: an empty line records a take", answer)
	}
	return nil
}

func (c *conversation) take() error {
	got, err := c.tape.record(func() { fmt.Fprintf(c.out, "  Say \"%s\" now.\n", c.opts.Keyword) })
	if err != nil {
		return err
	}
	fault := judge(got.samples)
	if got.gaps > 0 {
		fault = "broken: some audio was lost, as happens on a busy machine"
	}
	if fault == "" {
		return c.keep(got.samples)
	}
	fmt.Fprintf(c.out, "  Not saved. That was %s\n", fault)
	c.refused, c.refusals = got.samples, c.refusals+1
	if c.refusals == mostRefusals && !c.opts.Attended {
		return fmt.Errorf("%d takes in a row were unusable; the last was %s", c.refusals, fault)
	}
	return nil
}

func (c *conversation) keep(samples []int16) error {
	if err := c.save(samples, c.redoing); err != nil {
		return fmt.Errorf("saving the take: %w", err)
	}
	c.refused, c.refusals, c.redoing = nil, 0, false
	return nil
}

// save replaces a take that is redone only now, when there is a better one.
func (r *Recorder) save(samples []int16, redoing bool) error {
	if redoing {
		name := r.Saved[len(r.Saved)-1]
		if err := r.folder.write(name, samples); err != nil {
			return err
		}
		fmt.Fprintf(r.out, "  Replaced %s.\n", name)
		return nil
	}
	name, err := r.folder.add(samples, r.opts.cells())
	if err != nil {
		return err
	}
	r.Saved = append(r.Saved, name)
	fmt.Fprintf(r.out, "  Saved %s.\n", name)
	return nil
}

// lines reads in the background, because a read from a terminal cannot be cancelled.
func lines(ctx context.Context, in io.Reader) <-chan string {
	out := make(chan string)
	go func() {
		defer close(out)
		for s := bufio.NewScanner(in); s.Scan(); {
			select {
			case out <- strings.ToLower(strings.TrimSpace(s.Text())):
			case <-ctx.Done():
				return
			}
		}
	}()
	return out
}
