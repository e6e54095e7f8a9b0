package dataset

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset/table"
)

const (
	commonVoiceLayout   = "Common Voice"
	commonVoiceV1Layout = "Common Voice v1"
	durationsTable      = "clip_durations.tsv"
)

var (
	// The first release has a table and a folder for each split. The benchmark
	// that made it a standard used two of them.
	v1Used  = []string{"cv-valid-train", "cv-valid-test"}
	v1Other = []string{"cv-valid-dev", "cv-other-train", "cv-other-dev", "cv-other-test", "cv-invalid"}
)

// hasColumns reports whether a table has all the columns, besides a path.
func (f *finder) hasColumns(name string, columns ...string) bool {
	has, _ := f.probeColumns(name, columns...) // the fault is reported where the table is read
	return has
}

func (f *finder) probeColumns(name string, columns ...string) (has bool, err error) {
	err = f.read(name, func(src io.Reader) error {
		r, err := table.NewReader(src)
		has = err == nil && !slices.ContainsFunc(columns, func(c string) bool { return r.Column(c) == "" })
		return err
	})
	return has, err
}

func (f *finder) isLocaleTable(name string) bool {
	if !f.isDir(path.Join(path.Dir(name), "clips")) {
		return false
	}
	has, err := f.probeColumns(name, "path", "sentence")
	f.refuseEncoding(err)
	return has
}

func (f *finder) isV1Table(name string) bool {
	has, err := f.probeColumns(name, "filename", "text", "up_votes", "down_votes")
	f.refuseEncoding(err)
	return has
}

// commonVoice lists a locale's folder, and returns the entries that are not part of it.
func (f *finder) commonVoice(dir string, entries []fs.DirEntry) []fs.DirEntry {
	at := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "clips" })
	if at < 0 || !f.locale(dir, path.Join(dir, "clips")) {
		return entries
	}
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "clips" || path.Ext(e.Name()) == ".tsv" })
}

// locale reads the tables in dir, if there are any. The folder of clips is too large to list.
func (f *finder) locale(dir, clips string) bool {
	tables := func(splits ...string) (names []string) {
		for _, split := range splits {
			if name := path.Join(dir, split+".tsv"); f.isLocaleTable(name) {
				names = append(names, name)
			}
		}
		return names
	}
	used, unused := tables("validated"), tables("other", "invalidated")
	if used == nil {
		used = tables("train", "dev", "test") // which are drawn from validated
	}
	if used == nil {
		used, unused = unused, nil
	}
	if used == nil {
		return false
	}
	f.durations = append(f.durations, clips)
	f.voices(commonVoiceLayout, used, func(file string) string { return path.Join(clips, strings.TrimPrefix(file, "clips/")) })
	for _, name := range unused {
		f.leaveTable(name, "not validated")
	}
	return true
}

// commonVoiceV1 lists the splits in dir, and returns the entries that are not part of them.
func (f *finder) commonVoiceV1(dir string, entries []fs.DirEntry) []fs.DirEntry {
	take := func(splits []string) (found []string) {
		for _, split := range splits {
			at := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return e.Name() == split })
			if at >= 0 && f.isV1Table(path.Join(dir, split+".csv")) {
				found = append(found, path.Join(dir, split))
				entries = slices.Delete(entries, at, at+1)
			}
		}
		return found
	}
	used, unused := take(v1Used), take(v1Other)
	for _, split := range slices.Concat(used, unused) {
		f.seenTables[split+".csv"] = true
	}
	if used == nil {
		used, unused = unused, nil
	}
	for _, split := range used {
		f.v1Split(split+".csv", split)
	}
	for _, split := range unused {
		f.leaveTable(split+".csv", "not in cv-valid-train or cv-valid-test")
	}
	return entries
}

func (f *finder) v1Split(name, folder string) {
	// Some copies have each split's folder inside another of the same name.
	if inner := path.Join(folder, stem(name)); f.isDir(inner) {
		folder = inner
	}
	f.voices(commonVoiceV1Layout, []string{name}, func(file string) string { return path.Join(folder, path.Base(file)) })
}

// insideCommonVoice lists the dataset's own folder if it is one of clips whose table is above it.
func (f *finder) insideCommonVoice() bool {
	own := path.Base(f.d.Root)
	if own == "clips" {
		return f.locale("..", ".")
	}
	if slices.Contains(v1Used, own) || slices.Contains(v1Other, own) {
		for _, name := range []string{"../" + own + ".csv", "../../" + own + ".csv"} {
			if f.isV1Table(name) {
				f.v1Split(name, ".")
				return true
			}
		}
	}
	return false
}

// commonVoiceTable lists a table that was named, if it is Common Voice's or a selection from one.
func (f *finder) commonVoiceTable(name string) bool {
	var first string
	_ = f.rows(name, func(r *table.Reader) bool { first = rowFile(r); return false })
	switch {
	case f.isLocaleTable(name) && !strings.Contains(first, "/") && !f.isFile(first):
		f.durations = append(f.durations, "clips")
		f.voices(commonVoiceLayout, []string{name}, func(file string) string { return path.Join("clips", file) })
	case f.isV1Table(name) && path.Dir(first) == stem(name):
		f.v1Split(name, stem(name))
	case f.isV1Table(name), f.hasColumns(name, "path", "sentence", "up_votes", "down_votes"):
		f.voices(commonVoiceLayout, []string{name}, func(file string) string { return f.locate(".", file) })
	default:
		return false
	}
	return true
}

func (f *finder) leaveTable(name, reason string) {
	// These rows are only counted, so a broken row need not stop a run.
	f.refuseEncoding(f.rows(name, func(*table.Reader) bool { f.leave(reason, 1); return true }))
}

// voices uses the rows that have the votes and a suitable sentence.
func (f *finder) voices(layout string, tables []string, locate func(file string) string) {
	f.layouts[layout] = true
	votes := f.opts.Votes
	tooFew := fmt.Sprintf("up-votes under %d or down-votes over %d", votes.MinUp, votes.MaxDown)
	row := func(r *table.Reader, file string) error {
		up, errUp := count(r.Get("up_votes"))
		down, errDown := count(r.Get("down_votes"))
		if err := cmp.Or(errUp, errDown); err != nil {
			return err
		}
		switch text := r.Get("sentence", "text"); {
		case up < votes.MinUp && r.Column("up_votes") != "" || down > votes.MaxDown:
			f.leave(tooFew, 1)
		case text == "":
			f.leave("the transcript is empty", 1)
		case f.suits(text):
			if path.Ext(file) == "" {
				file += ".mp3" // which the first releases with TSV tables leave off
			}
			c := Clip{Path: strings.Clone(locate(file)), Details: f.voiceDetails(r)}
			f.useRow(c.spokenBy(rowSpeaker(r)), statedLength(r))
		}
		return nil
	}
	var rows int
	for _, name := range tables {
		rows += f.allRows(name, row)
	}
	if rows == 0 {
		f.noRows(tables[0])
	}
}

func count(cell string) (int, error) {
	// A spreadsheet or data frame may have made it "2.0".
	n, err := strconv.ParseFloat(cmp.Or(cell, "0"), 64)
	if err != nil || n != math.Trunc(n) || n < 0 || n > math.MaxInt32 {
		return 0, fmt.Errorf("%.40q is not a number of votes", cell)
	}
	return int(n), nil
}

func (f *finder) voiceDetails(r *table.Reader) *Details {
	if !f.describes() {
		return nil
	}
	columns := map[string]string{}
	for name, cell := range map[string]string{"speaker": r.Get("client_id"), "age": r.Get("age"), "gender": r.Get("gender"), "accent": r.Get("accents", "accent")} {
		if cell != "" {
			columns[name] = strings.Clone(cell)
		}
	}
	return &Details{Columns: columns}
}

// applyDurations gives the candidates the lengths that their locales state.
func (f *finder) applyDurations(held []candidate) {
	if len(f.durations) == 0 {
		return
	}
	index := make(map[string]int, len(held))
	for i, c := range held {
		index[c.path] = i
	}
	for _, clips := range f.durations {
		// Older releases have no such table, and then sizes serve.
		err := f.rows(path.Join(clips, "..", durationsTable), func(r *table.Reader) bool {
			if i, ok := index[path.Join(clips, rowFile(r))]; ok {
				if ms, err := table.Seconds(r.Get("duration[ms]")); err == nil {
					held[i].length = int64(math.Round(ms * (audio.SampleRate / 1000)))
				}
			}
			return true
		})
		f.refuseEncoding(err)
	}
}
