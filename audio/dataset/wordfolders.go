package dataset

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// plainFolders sorts audio that has no transcript by the names of its folders, as
// in Precise's wake-word/ and not-wake-word/, openWakeWord's positive_test/ and
// negative_test/, or a folder for each word. Only folders below the one that
// was named count, so naming a folder always takes its audio.
type plainFolders struct {
	base
	// unvouched has the folders with audio below them for which no table or other layout speaks.
	unvouched map[string]bool
	// keywordFolders and byWord remember the answers of inKeywordFolder and hasWordFolders.
	keywordFolders, byWord map[string]bool
	// positives are held back, and waiting counts them.
	positives wordFolder
	waiting   int
	// isMixedExport is whether the folder is an export with both missed keywords and other audio.
	isMixedExport bool
}

func newPlainFolders(b base) *plainFolders {
	return &plainFolders{
		base:           b,
		unvouched:      map[string]bool{},
		keywordFolders: map[string]bool{},
		byWord:         map[string]bool{},
		isMixedExport:  (b.given == "" || b.given == exportIndex) && !b.keyword.Empty() && isMixedExport(b.d.FS),
	}
}

func (l *plainFolders) takeFile(c Clip) bool {
	if l.given != "" {
		l.recognise("Single file")
	} else {
		l.recognise(plainLayout)
	}
	if l.given == "" && l.filters() {
		l.checkUnlabelled(path.Dir(c.Path))
	}
	noteAudio(l.unvouched, c)
	l.useByFolder(c, 0)
	return true
}

// inKeywordFolder reports whether a folder's path says that it holds the keyword. The deepest telling name decides.
func (l *plainFolders) inKeywordFolder(dir string) bool {
	if holds, known := l.keywordFolders[dir]; known || dir == "." {
		return holds
	}
	name, parent := path.Base(dir), path.Dir(dir)
	var holds bool
	switch s := l.names.senseOf(name); {
	case l.isMixedExport && (name == "missed" || name == "false-alarms" || name == "accepted"):
		holds = name == "missed"
	case s == mentionsKeyword && l.opts.Role == Noise: // such as computer-fan/
	case s.isKeyword() && strings.HasPrefix(strings.ToLower(l.folderName(dir)), "false"):
		// What woke an engine by mistake is often kept under the keyword.
	case s == mentionsKeyword:
		holds = l.inKeywordFolder(parent) || l.isBatchOfKeyword(dir)
		if !holds {
			l.warn("%s is used although its name mentions the keyword. If the keyword is spoken there, name the other folders.", l.shown(dir))
		}
	case s.isKeyword():
		holds = true
	case s == unknownName, s == conditionName:
		holds = l.inKeywordFolder(parent)
	}
	l.keywordFolders[dir] = holds
	return holds
}

// isBatchOfKeyword reports whether a folder is such as alexa-far/, among folders that are named after words.
func (l *plainFolders) isBatchOfKeyword(dir string) bool {
	rest, found := l.names.cutKeyword(nameWords(path.Base(dir)))
	if !found {
		return true // such as false_negatives/
	}
	isOther := func(word string) bool { return !slices.Contains(conditions, word) }
	return !slices.ContainsFunc(essence(rest), isOther) && l.hasWordFolders(path.Dir(dir))
}

func (l *plainFolders) hasWordFolders(dir string) bool {
	has, known := l.byWord[dir]
	if !known {
		folders, _ := l.contents(dir)
		has = slices.ContainsFunc(folders, func(name string) bool {
			s := l.names.senseOf(name)
			return s == keywordName || s == otherWordName
		})
		l.byWord[dir] = has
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

func (l *plainFolders) wordFolderAt(dir string) *wordFolder {
	if dir == "." {
		return &l.positives
	}
	parent, name := l.wordFolderAt(path.Dir(dir)), path.Base(dir)
	if parent.children == nil {
		parent.children = map[string]*wordFolder{}
	}
	if parent.children[name] == nil {
		parent.children[name] = &wordFolder{path: dir, sense: l.names.senseOf(name)}
	}
	return parent.children[name]
}

// useByFolder is useRow for a clip with no transcript or label. A positive waits until all folders have been seen.
func (l *plainFolders) useByFolder(c Clip, length int64) {
	dir := path.Dir(c.Path)
	switch {
	case l.opts.Role == Positives && l.isMixedExport && path.Base(dir) != "missed":
		l.leave(notKeywordFolder, 1)
	case l.opts.Role == Positives:
		folder := l.wordFolderAt(dir)
		folder.clips = append(folder.clips, c)
		l.waiting++
		l.checkMemory()
	case l.inKeywordFolder(dir):
		l.leave("in a folder of the keyword", 1)
	default:
		l.useRow(c, length)
	}
}

const notKeywordFolder = "in a folder of other words or sounds"

// finish takes the clips that waited, except those in the folders of other words.
func (l *plainFolders) finish() {
	l.waiting = 0
	l.fail(l.prune(&l.positives))
	for _, folder := range l.positives.all() {
		var names []string
		for _, c := range folder.clips {
			names = append(names, c.Path)
			l.use(c)
		}
		l.fail(l.checkFileNames(names))
	}
}

func (w *wordFolder) sorted() []*wordFolder {
	return slices.SortedFunc(maps.Values(w.children), func(a, b *wordFolder) int { return strings.Compare(a.path, b.path) })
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

func (l *plainFolders) drop(parent, child *wordFolder) {
	for _, folder := range child.all() {
		l.leave(notKeywordFolder, len(folder.clips))
	}
	delete(parent.children, path.Base(child.path))
}

// prune drops the folders below w that do not hold the keyword, or fails if their names leave that open.
func (l *plainFolders) prune(w *wordFolder) error {
	bySense := map[sense][]*wordFolder{}
	var sortedByWord bool
	for _, child := range w.sorted() {
		if child.sense == negativeName {
			l.drop(w, child)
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
		return l.severalWords(otherWords[0].path, otherWords[1].path)
	}
	if sortedByWord = sortedByWord || len(otherWords)+len(bySense[backgroundName]) > 0; sortedByWord && len(own) > 0 {
		for _, child := range w.sorted() {
			if !child.holdsKeyword() {
				l.drop(w, child)
			}
		}
		w.picked = true
	}
	for _, child := range w.sorted() {
		if err := l.prune(child); err != nil {
			return err
		}
		if len(child.clips)+len(child.children) == 0 {
			l.drop(w, child)
		} else if child.picked {
			w.picked = true
			own = append(own, child)
		}
	}
	for _, child := range w.sorted() {
		if len(own) > 0 && child.sense != conditionName && !child.holdsKeyword() {
			return fmt.Errorf("%s holds the keyword, so %s beside it may hold another word: name the folders that hold %q, such as the first",
				l.shown(own[0].path), l.shown(child.path), l.opts.Keyword)
		}
	}
	return nil
}

// sameWord reports whether the folders are numbered batches or splits of one word.
func sameWord(folders []*wordFolder) bool {
	word := func(w *wordFolder) string { return joined(essence(nameWords(path.Base(w.path)))) }
	return !slices.ContainsFunc(folders, func(w *wordFolder) bool { return word(w) != word(folders[0]) })
}

func (l *plainFolders) severalWords(a, b string) error {
	return fmt.Errorf("%s holds several words, such as %s and %s: name a folder that holds only the audio that you mean, or list the files in a manifest.csv with a text column",
		l.shown("."), a, b)
}
