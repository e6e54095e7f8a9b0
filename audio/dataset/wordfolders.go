package dataset

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// This file sorts audio that has no transcript by the names of its folders, as
// in Precise's wake-word/ and not-wake-word/, openWakeWord's positive_test/ and
// negative_test/, or a folder for each word. Only folders below the one that
// was named count, so naming a folder always takes its audio.

// inKeywordFolder reports whether a folder's path says that it holds the keyword. The deepest telling name decides.
func (f *finder) inKeywordFolder(dir string) bool {
	if holds, known := f.keywordFolders[dir]; known || dir == "." {
		return holds
	}
	name, parent := path.Base(dir), path.Dir(dir)
	var holds bool
	switch s := f.names.senseOf(name); {
	case f.isMixedExport && (name == "missed" || name == "false-alarms" || name == "accepted"):
		holds = name == "missed"
	case s == mentionsKeyword && f.opts.Role == Noise: // such as computer-fan/
	case s.isKeyword() && strings.HasPrefix(strings.ToLower(f.folderName(dir)), "false"):
		// What woke an engine by mistake is often kept under the keyword.
	case s == mentionsKeyword:
		holds = f.inKeywordFolder(parent) || f.isBatchOfKeyword(dir)
		if !holds {
			f.warn("%s is used although its name mentions the keyword. If the keyword is spoken there, name the other folders.", f.shown(dir))
		}
	case s.isKeyword():
		holds = true
	case s == unknownName, s == conditionName:
		holds = f.inKeywordFolder(parent)
	}
	f.keywordFolders[dir] = holds
	return holds
}

// isBatchOfKeyword reports whether a folder is such as alexa-far/, among folders that are named after words.
func (f *finder) isBatchOfKeyword(dir string) bool {
	rest, found := f.names.cutKeyword(nameWords(path.Base(dir)))
	if !found {
		return true // such as false_negatives/
	}
	isOther := func(word string) bool { return !slices.Contains(conditions, word) }
	return !slices.ContainsFunc(essence(rest), isOther) && f.hasWordFolders(path.Dir(dir))
}

func (f *finder) hasWordFolders(dir string) bool {
	has, known := f.byWord[dir]
	if !known {
		folders, _ := f.contents(dir)
		has = slices.ContainsFunc(folders, func(name string) bool {
			s := f.names.senseOf(name)
			return s == keywordName || s == otherWordName
		})
		f.byWord[dir] = has
	}
	return has
}

// A wordFolder is a folder of positives that may turn out to hold other words.
type wordFolder struct {
	path     string
	sense    sense
	clips    []Clip
	children map[string]*wordFolder
	// picked is set when a folder below was chosen as the keyword's, over others.
	picked bool
}

func (f *finder) wordFolderAt(dir string) *wordFolder {
	if dir == "." {
		return &f.positives
	}
	parent, name := f.wordFolderAt(path.Dir(dir)), path.Base(dir)
	if parent.children == nil {
		parent.children = map[string]*wordFolder{}
	}
	if parent.children[name] == nil {
		parent.children[name] = &wordFolder{path: dir, sense: f.names.senseOf(name)}
	}
	return parent.children[name]
}

// useByFolder is useRow for a clip with no transcript or label. A positive waits until all folders have been seen.
func (f *finder) useByFolder(c Clip, length int64) {
	dir := path.Dir(c.Path)
	switch {
	case f.opts.Role == Positives && f.isMixedExport && path.Base(dir) != "missed":
		f.leave(notKeywordFolder, 1)
	case f.opts.Role == Positives:
		folder := f.wordFolderAt(dir)
		folder.clips = append(folder.clips, c)
		f.waiting++
		f.checkMemory()
	case f.inKeywordFolder(dir):
		f.leave("in a folder of the keyword", 1)
	default:
		f.useRow(c, length)
	}
}

const notKeywordFolder = "in a folder of other words or sounds"

// usePositives takes the clips that waited, except those in the folders of other words.
func (f *finder) usePositives() {
	f.waiting = 0
	f.fail(f.prune(&f.positives))
	for _, folder := range f.positives.all() {
		var names []string
		for _, c := range folder.clips {
			names = append(names, c.Path)
			f.use(c)
		}
		f.fail(f.checkFileNames(names))
	}
}

func (w *wordFolder) sorted() (children []*wordFolder) {
	for _, name := range slices.Sorted(maps.Keys(w.children)) {
		children = append(children, w.children[name])
	}
	return children
}

// all lists the folder and those below it.
func (w *wordFolder) all() []*wordFolder {
	folders := []*wordFolder{w}
	for _, child := range w.sorted() {
		folders = append(folders, child.all()...)
	}
	return folders
}

func (w *wordFolder) holdsKeyword() bool {
	return slices.ContainsFunc(w.all(), func(below *wordFolder) bool { return below.sense.isKeyword() })
}

func (f *finder) drop(parent, child *wordFolder) {
	for _, folder := range child.all() {
		f.leave(notKeywordFolder, len(folder.clips))
	}
	delete(parent.children, path.Base(child.path))
}

// prune drops the folders below w that do not hold the keyword, or fails if their names leave that open.
func (f *finder) prune(w *wordFolder) error {
	bySense := map[sense][]*wordFolder{}
	var sortedByWord bool
	for _, child := range w.sorted() {
		if child.sense == negativeName {
			f.drop(w, child)
			sortedByWord = true
		} else {
			bySense[child.sense] = append(bySense[child.sense], child)
		}
	}
	otherWords := bySense[otherWordName]
	own := slices.Concat(bySense[keywordName], bySense[positiveName])
	if len(otherWords) > 1 {
		own = append(own, bySense[mentionsKeyword]...)
	}
	if len(own) == 0 && len(otherWords) > 1 && !sameWord(otherWords) {
		return f.severalWords(otherWords[0].path, otherWords[1].path)
	}
	if sortedByWord = sortedByWord || len(otherWords)+len(bySense[backgroundName]) > 0; sortedByWord && len(own) > 0 {
		for _, child := range w.sorted() {
			if !child.holdsKeyword() {
				f.drop(w, child)
			}
		}
		w.picked = true
	}
	for _, child := range w.sorted() {
		if err := f.prune(child); err != nil {
			return err
		}
		if len(child.clips)+len(child.children) == 0 {
			f.drop(w, child)
		} else if child.picked {
			w.picked = true
			own = append(own, child)
		}
	}
	for _, child := range w.sorted() {
		if len(own) > 0 && child.sense != conditionName && !child.holdsKeyword() {
			return fmt.Errorf("%s holds the keyword, so %s beside it may hold another word: name the folders that hold %q, such as the first",
				f.shown(own[0].path), f.shown(child.path), f.opts.Keyword)
		}
	}
	return nil
}

// sameWord reports whether the folders are numbered batches or splits of one word.
func sameWord(folders []*wordFolder) bool {
	word := func(w *wordFolder) string { return joined(essence(nameWords(path.Base(w.path)))) }
	return !slices.ContainsFunc(folders, func(w *wordFolder) bool { return word(w) != word(folders[0]) })
}

func (f *finder) severalWords(a, b string) error {
	return fmt.Errorf("%s holds several words, such as %s and %s: name a folder that holds only the audio that you mean, or list the files in a manifest.csv with a text column",
		f.shown("."), a, b)
}
