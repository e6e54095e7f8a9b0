package dataset

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/piwwbench/piwwbench/audio/dataset/table"
)

const (
	libriSpeechLayout = "LibriSpeech"
	transcriptSuffix  = ".trans.txt"
)

// utteranceName is SPEAKER-CHAPTER-NUMBER.
var utteranceName = regexp.MustCompile(`^((\d+)-\d+)-(\d{4})$`)

// A chapter is the transcript that was read last. lines is nil if there is none.
type chapter struct {
	name  string
	lines map[string]string
}

func (f *finder) libriSpeech(c Clip) bool {
	m := utteranceName.FindStringSubmatch(stem(c.Path))
	if m == nil {
		return false
	}
	if name := path.Join(path.Dir(c.Path), m[1]+transcriptSuffix); name != f.chapter.name {
		f.readChapter(name)
	}
	// Without a transcript only the name tells, and a date such as 12-25-2026 must not pass.
	if f.chapter.lines == nil && (m[3][0] != '0' || !hasExtension(c.Path, []string{".flac"})) {
		return false
	}
	f.layouts[libriSpeechLayout] = true
	if text, ok := f.chapter.lines[m[0]]; !ok && f.opts.Role == Positives {
		f.leave("read speech with no transcript to show the keyword", 1)
		return true
	} else if !ok {
		f.untranscribed[libriSpeechLayout]++
	} else if !f.suits(text) {
		return true
	}
	f.use(f.withSpeaker(c, m[2]))
	return true
}

func (f *finder) readChapter(name string) {
	f.chapter = chapter{name: name}
	err := f.read(name, func(r io.Reader) error {
		f.chapter.lines = map[string]string{}
		lines := table.NewLines(r)
		for line, number := lines.Next(); number > 0; line, number = lines.Next() {
			fields := strings.Fields(line)
			f.chapter.lines[fields[0]] = strings.Join(fields[1:], " ")
		}
		return lines.Err()
	})
	if !errors.Is(err, fs.ErrNotExist) {
		f.fail(err)
	}
}

// givenChapter lists the utterances beside a transcript that was named.
func (f *finder) givenChapter() error {
	prefix := strings.TrimSuffix(f.given, transcriptSuffix) + "-"
	wanted := func(name string) bool { return isAudio(name) && strings.HasPrefix(name, prefix) }
	w := walker{d: f.d, wanted: wanted, file: f.file}
	return w.start()
}
