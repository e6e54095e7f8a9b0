package corpus

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/piwwbench/piwwbench/audio/dataset"
)

// failing cannot open one file.
type failing struct {
	fs.FS
	name string
	err  error
}

func (f failing) Open(name string) (fs.File, error) {
	if name == f.name {
		return nil, &fs.PathError{Op: "open", Path: name, Err: f.err}
	}
	return f.FS.Open(name)
}

func TestFaultOfTheMachineIsNoBadClip(t *testing.T) {
	for _, test := range []struct {
		name    string
		set     func(Options) *dataset.Dataset
		segment int
	}{
		{"keyword", func(o Options) *dataset.Dataset { return o.Positives[0] }, 0},
		{"lead", func(o Options) *dataset.Dataset { return o.Background[0] }, 0},
		{"background", func(o Options) *dataset.Dataset { return o.Background[0] }, 1},
	} {
		opts, _ := small(9000)
		p, set := must(New(opts)), test.set(opts)
		set.FS = failing{set.FS, "1.wav", syscall.EMFILE}
		if _, err := p.Render(t.Context(), test.segment, Condition{}); !errors.Is(err, syscall.EMFILE) || !strings.Contains(err.Error(), "1.wav") {
			t.Errorf("%s: rendering gave %v", test.name, err)
		}
		if _, err := p.Damage(0.5); !errors.Is(err, syscall.EMFILE) {
			t.Errorf("%s: counting damage gave %v", test.name, err)
		}
	}
}

func TestFaultOfTheMachineChangesNoNoiseAndNoPlan(t *testing.T) {
	opts, _ := small(9000)
	p := must(New(opts))
	opts.Noise[0].FS = failing{opts.Noise[0].FS, "1.wav", syscall.EMFILE}
	if _, err := p.Render(t.Context(), 0, tenDB); !errors.Is(err, syscall.EMFILE) {
		t.Errorf("rendering gave %v", err)
	}
	opts, _ = small(9000)
	set := opts.Background[0]
	set.FS, set.Clips[1].Size = failing{set.FS, "1.wav", syscall.EMFILE}, 1<<30
	if _, err := New(opts); !errors.Is(err, syscall.EMFILE) {
		t.Errorf("planning gave %v", err)
	}
}

func TestFileThatHasGoneIsNoBadClip(t *testing.T) {
	opts, _ := small(9000)
	dir := t.TempDir()
	if err := os.CopyFS(dir, opts.Positives[0].FS); err != nil {
		t.Fatal(err)
	}
	opts.Positives[0] = must(dataset.Open(dir))
	p := must(New(opts))
	if err := os.Remove(filepath.Join(dir, "1.wav")); err != nil {
		t.Fatal(err)
	}
	if _, err := p.Render(t.Context(), 0, Condition{}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("rendering gave %v", err)
	}
}

func TestDamage(t *testing.T) {
	wantDamaged := func(name string, err error, text string) {
		t.Helper()
		if !errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), text) {
			t.Errorf("%s: error %v, want %q", name, err, text)
		}
	}
	row := dataset.Skipped{File: "pos/manifest.csv", Reason: "a bad row"}

	opts, _ := small(9000)
	opts.Positives[0].Skipped = slices.Repeat([]dataset.Skipped{row}, 3)
	_, err := must(New(opts)).Damage(0.25)
	wantDamaged("rows of one table", err, "3 of the 7")

	opts, _ = small(9000)
	opts.Positives[0].Skipped, opts.Background[0].Name = []dataset.Skipped{row}, "pos"
	_, err = must(New(opts)).Damage(0.15)
	wantDamaged("two roles from one folder", err, "1 of the 5")

	opts, _ = small(9000)
	d := must(must(New(opts)).Damage(0.4))
	for range 2 {
		if err := d.Add(1, []dataset.Skipped{{File: "bg/0.wav"}}); err != nil {
			t.Errorf("one clip of three: %v", err)
		}
	}
	wantDamaged("noise", d.Add(1, []dataset.Skipped{{File: "noise/0.wav"}}), "1 of the 2 files in noise")

	opts, _ = small(9000)
	opts.Talkers = folder("tv", wav16(sound("tv", 3*second, 9000)))
	d = must(must(New(opts)).Damage(0.4))
	wantDamaged("talkers", d.Add(1, []dataset.Skipped{{File: "tv/0.wav"}}), "in tv")
}

func TestInterruptedRecordingsAreUsedAndListed(t *testing.T) {
	cut := func(name string) []byte {
		file := wav16(sound(name, 3*second, 9000))
		binary.LittleEndian.PutUint32(file[4:], 36+20*second)
		binary.LittleEndian.PutUint32(file[40:], 20*second)
		return file
	}
	opts, _ := small(9000)
	opts.Positives = append(opts.Positives, folder("take", cut("take"))...)
	opts.Background, opts.Noise = folder("bg", cut("bg")), folder("noise", cut("noise"))
	p := must(New(opts))
	if l, _ := render(t, p, 0, Condition{}); len(l.Keywords) != 4 || len(l.Skipped) != 1 || l.Skipped[0].Reason != dataset.ErrCut.Error() {
		t.Errorf("keyword labels: %+v", l)
	}
	if l, _ := render(t, p, 1, tenDB); l.Background[0].Heard() != 3*second || !slices.Equal(l.Cut, []string{"bg/0.wav", "noise/0.wav"}) {
		t.Errorf("background labels: %+v", l)
	}
}
