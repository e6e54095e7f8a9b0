package dataset

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// This file refuses audio whose names show several classes, but too weakly to sort it by them.

// contents returns the names of a folder's subfolders, and the paths of its audio.
func (f *finder) contents(dir string) (folders, files []string) {
	entries, _ := fs.ReadDir(f.d.FS, dir) // the walk reports a folder that cannot be listed
	for _, e := range slices.DeleteFunc(entries, isLitter) {
		if name := path.Join(dir, e.Name()); isAudio(name) {
			files = append(files, name)
		} else if e.IsDir() || isLink(e) && f.isDir(name) {
			folders = append(folders, e.Name())
		}
	}
	return folders, files
}

// checkUnlabelled looks at a folder of audio with no label, and those above it, unless they have been seen.
func (l *plainFolders) checkUnlabelled(dir string) {
	for ; !l.unvouched[dir]; dir = path.Dir(dir) {
		folders, files := l.contents(dir)
		if slices.Equal(folders, []string{"0", "1"}) {
			l.fail(fmt.Errorf("%s has the folders 0 and 1, which may be classes or speakers: name the folders that you mean", l.shown(dir)))
		}
		// Positives are checked once their folders are sorted. False alarms are often named after the word that was heard.
		if l.opts.Role != Positives && !l.inKeywordFolder(dir) && l.names.senseOf(l.folderName(path.Join(dir, "file"))) != negativeName {
			l.fail(l.checkFileNames(files))
		}
		if dir == "." {
			return
		}
	}
}

// checkFileNames refuses files of which some are named after the keyword, and some after another word.
func (l *plainFolders) checkFileNames(files []string) error {
	// exact is such as alexa_1.wav. byPrefix has such as ann_alexa_1.wav, by their first word.
	var exact, mention string
	byPrefix := map[string]string{}
	for _, file := range files {
		switch s := l.fileSense(file); {
		case s == mentionsKeyword:
			mention = file
			byPrefix[nameWords(stem(file))[0]] = file
		case s.isKeyword():
			exact = file
		}
	}
	if exact == "" && mention == "" {
		return nil
	}
	for _, file := range files {
		s, list := l.fileSense(file), nameWords(stem(file))
		if s.isKeyword() || len(list) == 0 {
			continue
		}
		if exact != "" && (s == otherWordName || s == negativeName || s == backgroundName) {
			return l.severalWords(exact, file)
		}
		rest := l.names.senseOf(strings.Join(essence(list[1:]), " "))
		if own := byPrefix[list[0]]; own != "" && rest != conditionName {
			return l.severalWords(own, file)
		}
		if mention != "" && (s == otherWordName || rest == otherWordName) {
			return l.severalWords(mention, file)
		}
	}
	return nil
}

// fileSense reads a file's name up to its first dot, where Edge Impulse ends the label, and without a take's number.
func (l *plainFolders) fileSense(file string) sense {
	label, _, _ := strings.Cut(path.Base(file), ".")
	return l.names.senseOf(strings.TrimRight(label, "0123456789"))
}
