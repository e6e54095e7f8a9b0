package dataset

import (
	"errors"
	"io/fs"
	"path"
	"regexp"
	"strings"
)

const (
	libriSpeechLayout = "LibriSpeech"
	transcriptSuffix  = ".trans.txt"
)

// utteranceName is SPEAKER-CHAPTER-NUMBER.
var utteranceName = regexp.MustCompile(`^((\d+)-\d+)-(\d{4})$`)

// libriSpeech is read speech, with a transcript beside the utterances of each chapter.
type libriSpeech struct {
	base
	// chapter is the transcript that was read last. lines is nil if there is no such file.
	chapter string
	lines   map[string]string
}

func (l *libriSpeech) takeFile(c Clip) bool {
	m := utteranceName.FindStringSubmatch(stem(c.Path))
	if m == nil {
		return false
	}
	if name := path.Join(path.Dir(c.Path), m[1]+transcriptSuffix); name != l.chapter {
		l.readChapter(name)
	}
	// Without a transcript only the name tells, and a date such as 12-25-2026 must not pass.
	if l.lines == nil && (m[3][0] != '0' || !hasExtension(c.Path, []string{".flac"})) {
		return false
	}
	l.recognise(libriSpeechLayout)
	if text, ok := l.lines[m[0]]; !ok && l.opts.Role == Positives {
		l.leave("read speech with no transcript to show the keyword", 1)
		return true
	} else if !ok {
		l.untranscribed[libriSpeechLayout]++
	} else if !l.suits(text) {
		return true
	}
	l.use(l.withSpeaker(c, m[2]))
	return true
}

func (l *libriSpeech) readChapter(name string) {
	l.chapter = name
	l.lines = map[string]string{}
	err := l.eachLine(name, func(line string) {
		fields := strings.Fields(line)
		l.lines[fields[0]] = strings.Join(fields[1:], " ")
	})
	if errors.Is(err, fs.ErrNotExist) {
		l.lines = nil
	} else {
		l.fail(err)
	}
}

// takeAll lists the utterances beside a transcript that was named.
func (l *libriSpeech) takeAll() bool {
	if !strings.HasSuffix(l.given, transcriptSuffix) {
		return false
	}
	prefix := strings.TrimSuffix(l.given, transcriptSuffix) + "-"
	wanted := func(name string) bool { return isAudio(name) && strings.HasPrefix(name, prefix) }
	w := walker{d: l.d, wanted: wanted, file: l.visitFile}
	l.fail(w.start())
	return true
}
