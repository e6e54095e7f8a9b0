package bench_test

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/enginetest"
	"github.com/piwwbench/piwwbench/harness/bench"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

func init() {
	service := enginetest.Fake("service")
	describe := service.Describe
	service.Describe = func(c engines.Config) (engines.Info, error) {
		info, err := describe(c)
		info.Unidentified = true
		return info, err
	}
	engines.Register(service)
}

func listAgain(t *testing.T, sets *[]*dataset.Dataset) {
	t.Helper()
	set, err := dataset.Open((*sets)[0].Root)
	must.OK(t, err)
	*sets = []*dataset.Dataset{set}
}

func wantAsFresh(t *testing.T, opts bench.Options, computed, keywords int) {
	t.Helper()
	resumed := run(t, opts, computed)
	run(t, opts, 0)
	opts.Out = t.TempDir()
	fresh := run(t, opts, -1)
	if diff := cmp.Diff([]any{fresh.Corpus, fresh.Curves}, []any{resumed.Corpus, resumed.Curves}); diff != "" || resumed.Corpus.Keywords != keywords {
		t.Errorf("%d keywords, want %d (-fresh +resumed):\n%s", resumed.Corpus.Keywords, keywords, diff)
	}
}

func TestSkippedFileIsTriedAgainOnceItHasChanged(t *testing.T) {
	for name, bad := range map[string][]byte{"damaged": []byte("not audio"), "silent": silence(nil, 0)} {
		t.Run(name, func(t *testing.T) {
			opts := options(t, "fake:setting=0.4")
			take := filepath.Join(opts.Corpus.Positives[0].Root, "5.wav")
			must.OK(t, os.WriteFile(take, bad, 0o644))
			listAgain(t, &opts.Corpus.Positives)
			run(t, opts, 2)
			run(t, opts, 0)

			must.OK(t, os.WriteFile(take, clicks{1: 0.9}.wav(5), 0o644))
			listAgain(t, &opts.Corpus.Positives)
			other := opts
			other.Corpus.Background = folder(t, background[1:]...)
			wantRefusal(t, other, "other positives or background")
			// The background's segment is kept.
			wantAsFresh(t, opts, 1, 6)
		})
	}
}

func TestSkippedFileIsTriedAgainWithFFmpeg(t *testing.T) {
	opts := options(t, "fake:setting=0.4")
	source := filepath.Join(folder(t, clicks{2: 0.9})[0].Root, "0.wav")
	take := filepath.Join(opts.Corpus.Positives[0].Root, "5.aiff")
	must.OK(t, exec.Command(testenv.Program(t, "ffmpeg"), "-v", "error", "-i", source, take).Run())
	listAgain(t, &opts.Corpus.Positives)
	path := os.Getenv("PATH")
	t.Setenv("PATH", t.TempDir())
	if skipped := run(t, opts, 2).Corpus.Skipped; len(skipped) != 1 || !strings.Contains(skipped[0].Reason, "ffmpeg") {
		t.Fatalf("skipped %v", skipped)
	}
	t.Setenv("PATH", path)
	wantAsFresh(t, opts, 1, 6)
}

// onText is a log that calls do when it is given a text.
type onText struct {
	text string
	do   func()
}

func (o onText) Write(line []byte) (int, error) {
	if strings.Contains(string(line), o.text) {
		o.do()
	}
	return len(line), nil
}

func TestUnidentifiedEngineIsReusedOnlyAfterAnInterruption(t *testing.T) {
	opts := options(t, "service:setting=0.4", "fake:setting=0.4")
	opts.Jobs = 1
	run(t, opts, 4)
	run(t, opts, 2)

	// Cost is measured last, so this command is interrupted with all of its passes stored.
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	interrupted := opts
	interrupted.Profile = true
	interrupted.Log = slog.New(slog.NewTextHandler(onText{"cost", cancel}, nil))
	if _, err := bench.Run(ctx, interrupted); !errors.Is(err, context.Canceled) {
		t.Fatalf("the interrupted run gave %v", err)
	}
	wantCounts(t, run(t, opts, 0), map[string][]string{"service": known[2:3], "fake": known[2:3]})
	run(t, opts, 2)
}

func TestEarlierReleasesRunSaysWhyItCannotGoOn(t *testing.T) {
	opts := options(t, "fake:setting=0.4")
	inSilence := func(c clicks, _ int) []byte { return c.over(make([]int16, 64000)) }
	copied := slices.Concat(positives, positives[:1])
	opts.Corpus = corpus.Options{Positives: folderOf(t, inSilence, copied), Background: folderOf(t, inSilence, background[:2])}
	must.OK(t, os.CopyFS(opts.Out, os.DirFS(filepath.Join(testenv.Root(), "testdata", "run-format-1"))))
	wantRefusal(t, opts, "An earlier piwwbench stored it")
	wantRefusal(t, opts, "5.wav (left out of the positives: it is the same audio as")
}
