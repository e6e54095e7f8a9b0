package dataset

import (
	"cmp"
	"fmt"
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

// commonVoice is Mozilla's corpus, in its first release or any later one. Only its tables are read.
type commonVoice struct {
	base
	// clipFolders may each have a table of durations beside them.
	clipFolders []string
}

func (l *commonVoice) takeAll() bool {
	if l.given == "" {
		return l.takeOwnFolder()
	}
	return isTable(l.given) && l.takeTable(l.given)
}

func (l *commonVoice) takeFolder(dir string, entries []fs.DirEntry) ([]fs.DirEntry, bool) {
	entries = l.takeLocale(dir, entries)
	return l.takeV1Splits(dir, entries), false
}

func (l *commonVoice) isLocaleTable(name string) bool {
	if !l.isDir(path.Join(path.Dir(name), "clips")) {
		return false
	}
	has, err := l.probeColumns(name, "path", "sentence")
	l.refuseEncoding(err)
	return has
}

func (l *commonVoice) isV1Table(name string) bool {
	has, err := l.probeColumns(name, "filename", "text", "up_votes", "down_votes")
	l.refuseEncoding(err)
	return has
}

// takeLocale lists a locale's folder, and returns the entries that are not part of it.
func (l *commonVoice) takeLocale(dir string, entries []fs.DirEntry) []fs.DirEntry {
	at := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "clips" })
	if at < 0 || !l.locale(dir, path.Join(dir, "clips")) {
		return entries
	}
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "clips" || path.Ext(e.Name()) == ".tsv" })
}

// locale reads the tables in dir, if there are any. The folder of clips is too large to list.
func (l *commonVoice) locale(dir, clips string) bool {
	tables := func(splits ...string) (names []string) {
		for _, split := range splits {
			if name := path.Join(dir, split+".tsv"); l.isLocaleTable(name) {
				names = append(names, name)
			}
		}
		return names
	}
	used := tables("validated")
	unused := tables("other", "invalidated")
	if used == nil {
		used = tables("train", "dev", "test") // which are drawn from validated
	}
	if used == nil {
		used, unused = unused, nil
	}
	if used == nil {
		return false
	}
	l.clipFolders = append(l.clipFolders, clips)
	l.voices(commonVoiceLayout, used, func(file string) string { return path.Join(clips, strings.TrimPrefix(file, "clips/")) })
	for _, name := range unused {
		l.leaveTable(name, "not validated")
	}
	return true
}

// takeV1Splits lists the splits in dir, and returns the entries that are not part of them.
func (l *commonVoice) takeV1Splits(dir string, entries []fs.DirEntry) []fs.DirEntry {
	take := func(splits []string) (found []string) {
		for _, split := range splits {
			at := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return e.Name() == split })
			if at >= 0 && l.isV1Table(path.Join(dir, split+".csv")) {
				found = append(found, path.Join(dir, split))
				entries = slices.Delete(entries, at, at+1)
			}
		}
		return found
	}
	used := take(v1Used)
	unused := take(v1Other)
	for _, split := range slices.Concat(used, unused) {
		l.seenTables[split+".csv"] = true
	}
	if used == nil {
		used, unused = unused, nil
	}
	for _, split := range used {
		l.v1Split(split+".csv", split)
	}
	for _, split := range unused {
		l.leaveTable(split+".csv", "not in cv-valid-train or cv-valid-test")
	}
	return entries
}

func (l *commonVoice) v1Split(name, folder string) {
	// Some copies have each split's folder inside another of the same name.
	if inner := path.Join(folder, stem(name)); l.isDir(inner) {
		folder = inner
	}
	l.voices(commonVoiceV1Layout, []string{name}, func(file string) string { return path.Join(folder, path.Base(file)) })
}

// takeOwnFolder lists the dataset's own folder if it is one of clips whose table is above it.
func (l *commonVoice) takeOwnFolder() bool {
	own := path.Base(l.d.Root)
	if own == "clips" {
		return l.locale("..", ".")
	}
	if slices.Contains(v1Used, own) || slices.Contains(v1Other, own) {
		for _, name := range []string{"../" + own + ".csv", "../../" + own + ".csv"} {
			if l.isV1Table(name) {
				l.v1Split(name, ".")
				return true
			}
		}
	}
	return false
}

// takeTable lists a table that was named, if it is Common Voice's or a selection from one.
func (l *commonVoice) takeTable(name string) bool {
	var first string
	_ = l.rows(name, func(r *table.Reader) bool { first = rowFile(r); return false })
	switch {
	case l.isLocaleTable(name) && !strings.Contains(first, "/") && !l.isFile(first):
		l.clipFolders = append(l.clipFolders, "clips")
		l.voices(commonVoiceLayout, []string{name}, func(file string) string { return path.Join("clips", file) })
	case l.isV1Table(name) && path.Dir(first) == stem(name):
		l.v1Split(name, stem(name))
	case l.isV1Table(name), l.hasColumns(name, "path", "sentence", "up_votes", "down_votes"):
		l.voices(commonVoiceLayout, []string{name}, func(file string) string { return l.locate(".", file) })
	default:
		return false
	}
	return true
}

func (l *commonVoice) leaveTable(name, reason string) {
	// These rows are only counted, so a broken row need not stop a run.
	l.refuseEncoding(l.rows(name, func(*table.Reader) bool { l.leave(reason, 1); return true }))
}

// voices uses the rows that have the votes and a suitable sentence.
func (l *commonVoice) voices(layout string, tables []string, locate func(file string) string) {
	l.recognise(layout)
	votes := l.opts.Votes
	tooFew := fmt.Sprintf("up-votes under %d or down-votes over %d", votes.MinUp, votes.MaxDown)
	row := func(r *table.Reader, file string) error {
		up, errUp := count(r.Get("up_votes"))
		down, errDown := count(r.Get("down_votes"))
		if err := cmp.Or(errUp, errDown); err != nil {
			return err
		}
		switch text := r.Get("sentence", "text"); {
		case up < votes.MinUp && r.Has("up_votes") || down > votes.MaxDown:
			l.leave(tooFew, 1)
		case text == "":
			l.leave("the transcript is empty", 1)
		case l.suits(text):
			if path.Ext(file) == "" {
				file += ".mp3" // which the first releases with TSV tables leave off
			}
			c := Clip{Path: strings.Clone(locate(file)), Details: l.voiceDetails(r)}
			l.useRow(c.spokenBy(rowSpeaker(r)), statedLength(r))
		}
		return nil
	}
	var rows int
	for _, name := range tables {
		rows += l.allRows(name, row)
	}
	if rows == 0 {
		l.noRows(tables[0])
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

func (l *commonVoice) voiceDetails(r *table.Reader) *Details {
	if !l.describes() {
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

// addLengths gives the candidates the lengths that their locales state.
func (l *commonVoice) addLengths(held []candidate) {
	if len(l.clipFolders) == 0 {
		return
	}
	index := make(map[string]int, len(held))
	for i, c := range held {
		index[c.path] = i
	}
	for _, clips := range l.clipFolders {
		// Older releases have no such table, and then sizes serve.
		err := l.rows(path.Join(clips, "..", durationsTable), func(r *table.Reader) bool {
			if i, ok := index[path.Join(clips, rowFile(r))]; ok {
				if ms, err := table.Seconds(r.Get("duration[ms]")); err == nil {
					held[i].length = int64(math.Round(ms * (audio.SampleRate / 1000)))
				}
			}
			return true
		})
		l.refuseEncoding(err)
	}
}
