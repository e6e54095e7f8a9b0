package bench

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/piwwbench/piwwbench/internal/plain"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/score"
	"github.com/piwwbench/piwwbench/metrics/store"
)

// exportIndex lists an export's files, and marks its folder as one.
const exportIndex = "export.csv"

var (
	exportColumns = []string{"path", "kind", "engine", "condition", "setting", "source", "seconds"}
	// exportFile matches the files of an export, and exportFolder the folders that lead to them.
	exportFile   = regexp.MustCompile(`^\d+-[^/]*/[^/]+/(missed|false-alarms|accepted)/\d{4,}-[^/]*\.wav$`)
	exportFolder = regexp.MustCompile(`^\d+-[^/.]*(/[a-z][a-z0-9+_=,.-]*(/(missed|false-alarms|accepted))?)?$`)
)

// earlierExport lists the files of the export that dir holds. It refuses a folder that holds anything else.
func earlierExport(dir string) ([]string, error) {
	text, err := os.ReadFile(filepath.Join(dir, exportIndex))
	if entries, listErr := os.ReadDir(dir); errors.Is(listErr, fs.ErrNotExist) || listErr == nil && len(entries) == 0 {
		return nil, nil
	}
	rows, _ := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil || len(rows) == 0 || !slices.Equal(rows[0], exportColumns) {
		return nil, fmt.Errorf("%s is neither empty nor an earlier export: choose another folder", dir)
	}
	var files []string
	for _, row := range rows[1:] {
		if filepath.IsLocal(row[0]) && exportFile.MatchString(row[0]) {
			files = append(files, row[0])
		}
	}
	return files, checkExportLinks(dir)
}

// checkExportLinks refuses a link through which an export might write.
func checkExportLinks(dir string) error {
	if err := store.CheckReplaceable(dir, []string{exportIndex}, []string{exportIndex}); err != nil {
		return err
	}
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil, name == ".":
			return err
		case exportFolder.MatchString(name):
			return store.CheckSubfolder(dir, name)
		case entry.IsDir():
			return fs.SkipDir
		}
		return nil
	})
}

// exportOverlapsRun reports whether the run would fill the export's folder before the export comes to it.
func (o *Options) exportOverlapsRun() bool {
	export, out := realPath(o.Export), realPath(o.Out)
	for _, name := range []string{".", store.ClipsFolder, store.PlotsFolder, store.TakesFolder} {
		if export == filepath.Join(out, name) {
			return true
		}
	}
	_, noIndex := os.Stat(filepath.Join(export, exportIndex))
	return noIndex != nil && strings.HasPrefix(out, export+"/")
}

// realPath resolves the links in as much of a path as exists.
func realPath(name string) string {
	if abs, err := filepath.Abs(name); err == nil {
		name = abs
	}
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	if parent := filepath.Dir(name); parent != name {
		return filepath.Join(realPath(parent), filepath.Base(name))
	}
	return name
}

func (o *Options) checkExport() error {
	old, err := earlierExport(o.Export)
	switch {
	case o.Shard.Count > 0:
		return errors.New("a shard cannot export, since it does not know the settings: merge, then export from a run in the merged folder")
	case err != nil:
		return err
	case o.exportOverlapsRun():
		return errors.New("an export needs a folder of its own, which may be inside the run's")
	}
	replaced := map[string][]fs.FileInfo{}
	for _, file := range old {
		if info, err := os.Stat(filepath.Join(o.Export, file)); err == nil {
			replaced[info.Name()] = append(replaced[info.Name()], info)
		}
	}
	for _, set := range o.Corpus.Datasets() {
		for _, clip := range set.Clips {
			for _, file := range replaced[path.Base(clip.Path)] {
				if info, err := fs.Stat(set.FS, clip.Path); err == nil && os.SameFile(info, file) {
					return fmt.Errorf("exporting into %s would delete %s, which this run reads: choose another folder", o.Export, plain.Text(set.File(clip)))
				}
			}
		}
	}
	return nil
}

// export writes every event of every curve's detail as a WAV file, in place of an earlier export's.
func (r *run) export(ctx context.Context, results *metrics.Results) error {
	dir := r.opts.Export
	old, err := earlierExport(dir)
	if err != nil {
		return err
	}
	inv, err := r.inventory()
	if err != nil {
		return err
	}
	store.RemoveOurs(dir, old...)
	list := exportList{dir: dir, rows: [][]string{exportColumns}, counts: map[string]int{}}
	for _, c := range results.Curves {
		if err := r.listExport(&list, results, inv, c); err != nil {
			return err
		}
	}
	if list.unrecorded > 0 {
		r.opts.Log.Warn("what the microphone recorded was not kept for some clips, so they are not exported", "clips", list.unrecorded)
	}
	// The index goes first, so that an interrupted export is still known for one.
	if err := store.Write(dir, exportIndex, func(w io.Writer) error { return csv.NewWriter(w).WriteAll(list.rows) }); err != nil {
		return err
	}
	r.opts.Log.Info("exporting", "clips", len(list.cuts), "folder", dir)
	return r.writeCuts(ctx, inv, dir, list.cuts)
}

// An exportList is what an export will write.
type exportList struct {
	dir        string
	rows       [][]string
	cuts       []cut
	counts     map[string]int // the last number given out in each folder
	unrecorded int
}

func (r *run) listExport(list *exportList, results *metrics.Results, inv *store.Inventory, c metrics.Curve) error {
	// The number tells apart labels that differ only in punctuation.
	number := 1 + slices.IndexFunc(results.Engines, func(e metrics.Engine) bool { return e.Engine == c.Engine })
	// A memory stick takes no colon in a name.
	folder := fmt.Sprintf("%d-%s/%s", number, store.FileName(c.Engine), strings.ReplaceAll(c.Condition, ":", "_"))
	ranked := score.DetectorAt(results, c, c.Detail.Setting)
	return score.NewTable(results, r.store.Journal).Scan(c.Condition, []score.Detector{ranked}, func(_ int, p *score.Page) {
		all := p.Mistakes()
		from, kept := originOf(results, r.store.Journal, inv, ranked, store.PlaceOf(c.Condition, p.Segment, results.Corpus.KeywordSegments))
		for i, events := range [][]metrics.Event{all.Missed, all.FalseAlarms, all.Accepted} {
			if !kept || !from.canCut(inv) {
				list.unrecorded += len(events)
				continue
			}
			kind := []string{"missed", "false-alarms", "accepted"}[i]
			for _, e := range events {
				name := list.freeName(path.Join(folder, kind), e)
				list.cuts = append(list.cuts, cut{from, e.Start, e.End, name})
				list.rows = append(list.rows, []string{
					name, kind, plain.Cell(c.Engine), c.Condition, fmt.Sprint(c.Detail.Setting), plain.Cell(e.File), strconv.FormatFloat(e.Seconds, 'f', 2, 64),
				})
			}
		}
	})
}

// freeName passes over the number of a file that the user has put there.
func (l *exportList) freeName(folder string, e metrics.Event) string {
	for {
		l.counts[folder]++
		name := fmt.Sprintf("%s/%04d-%s.wav", folder, l.counts[folder], store.FileName(filepath.Base(e.File)))
		if !store.Exists(l.dir, name) {
			return name
		}
	}
}
