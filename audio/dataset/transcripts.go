package dataset

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// kaldiText has a line for each utterance: its id, a space and its words.
const kaldiText = "text"

// A transcript is what a text file, source, says of an audio file.
type transcript struct {
	source, file, objection string
	// isSpeech is whether it holds the keyword or is a well-known word, and so is not a note.
	isSpeech bool
}

func (l *sideTables) transcriptOf(source, file, text string) transcript {
	const longestWord = 30 // no well-known word has more bytes, and a sentence need not be read as a name
	isWord := len(text) < longestWord && l.names.senseOf(text) == otherWordName
	return transcript{source, file, l.objectionTo(text), isWord || l.unwanted.In(text)}
}

// readTranscripts adds a folder's transcripts in plain text to its side tables, unless they may be notes.
func (l *sideTables) readTranscripts(side *folderTables, dir string, entries []fs.DirEntry) {
	if l.unwanted.Empty() {
		return
	}
	for _, list := range [][]transcript{l.textsBeside(dir, entries), l.kaldiTranscripts(dir)} {
		if !slices.ContainsFunc(list, func(t transcript) bool { return t.isSpeech }) {
			l.doubtNotes(dir, list)
			continue
		}
		for _, t := range list {
			side.rows = append(side.rows, sideRow{file: hashPath(0, t.file), table: int32(len(side.names)), objection: l.objectionNumber(t.objection)})
			side.cover(path.Dir(t.file), t.source, t.objection != "")
		}
		side.names = append(side.names, list[0].source)
	}
}

// doubtNotes warns if each of several positives in a folder has a text, and none holds the keyword.
func (l *sideTables) doubtNotes(dir string, list []transcript) {
	if l.opts.Role != Positives || len(list) < 2 {
		return
	}
	if _, files := l.contents(dir); len(list) >= len(files) {
		err := fmt.Errorf("%s is taken for notes, since no such text in its folder holds the keyword", l.shown(list[0].source))
		l.doubts = append(l.doubts, doubt{scope: dir, err: err})
	}
}

// textsBeside reads the text files that are named after a folder's recordings, and are not labels.
func (l *sideTables) textsBeside(dir string, entries []fs.DirEntry) (list []transcript) {
	pairs, _ := pairLabels(entries)
	for _, e := range entries {
		source, file := path.Join(dir, e.Name()), path.Join(dir, pairs[e.Name()])
		if pairs[e.Name()] == "" || l.labelled[file] {
			continue
		}
		var lines []string
		l.refuseEncoding(l.eachLine(source, func(line string) { lines = append(lines, line) }))
		if lines != nil {
			list = append(list, l.transcriptOf(source, file, strings.Join(lines, " ")))
		}
	}
	return list
}

// kaldiTranscripts reads Kaldi's text file, where its ids are the names of files.
func (l *sideTables) kaldiTranscripts(dir string) (list []transcript) {
	source := path.Join(dir, kaldiText)
	var stray string
	l.refuseEncoding(l.eachLine(source, func(line string) {
		fields := strings.Fields(line)
		t := l.transcriptOf(source, l.indexBelow(dir).find(fields[0]), strings.Join(fields[1:], " "))
		if t.file != "" {
			list = append(list, t)
		} else if t.isSpeech {
			stray = fields[0]
		}
	}))
	if stray != "" && l.filters() {
		err := fmt.Errorf("%s has a transcript for %.40q, and no file in its folder has that name", l.shown(source), stray)
		l.doubts = append(l.doubts, doubt{scope: ".", err: err, stops: true})
	}
	return list
}
