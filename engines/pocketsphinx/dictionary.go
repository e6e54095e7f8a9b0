package pocketsphinx

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/internal/plain"
	"github.com/piwwbench/piwwbench/internal/sphinx"
)

// spelledWord stands for a keyword given as phones. No dictionary has it.
const spelledWord = "wake_word"

// An entry is one line of a dictionary.
type entry struct{ word, phones string }

// spell turns the phones option into entries. For the English model it takes
// them as CMUdict prints them: in any case, with stress digits. Each alternative
// is a word of its own, because the keyword search uses only a word's first pronunciation.
func spell(option string, english bool) ([]entry, error) {
	var entries []entry
	for variant := range strings.SplitSeq(option, "/") {
		phones := strings.Fields(variant)
		if len(phones) == 0 {
			return nil, fmt.Errorf("%w: phones=%s has an empty pronunciation", engines.ErrOption, option)
		}
		for i := 0; english && i < len(phones); i++ {
			phone, err := sphinx.Phone(phones[i])
			if err != nil {
				return nil, fmt.Errorf("%w: %w", engines.ErrOption, err)
			}
			phones[i] = phone
		}
		word := spelledWord
		if len(entries) > 0 {
			word = fmt.Sprintf("%s_%d", word, len(entries)+1)
		}
		entries = append(entries, entry{word, strings.Join(phones, " ")})
	}
	return entries, nil
}

// lookUp finds the words' first pronunciations, the only ones that the search uses. The library itself accepts an
// unknown word and then never fires.
func lookUp(path string, words []string) ([]entry, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var entries []entry
	lines := bufio.NewScanner(plain.NewReader(f))
	for lines.Scan() {
		line := bytes.TrimSpace(lines.Bytes())
		for _, word := range words {
			n := len(word)
			if len(line) <= n || strings.IndexByte(" \t", line[n]) < 0 || !bytes.EqualFold(line[:n], []byte(word)) {
				continue
			}
			if fields := strings.Fields(string(line)); len(fields) > 1 {
				entries = append(entries, entry{strings.ToLower(fields[0]), strings.Join(fields[1:], " ")})
			}
			break
		}
	}
	if err := lines.Err(); err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	for _, word := range words {
		if !slices.ContainsFunc(entries, func(e entry) bool { return e.word == word }) {
			return nil, fmt.Errorf(`%w: no pronunciation for %q in %s; spell it with other words or with phones, `+
				`as in "pocketsphinx:phrase=snow boy" or "pocketsphinx:phones=S N OW B OY"`, engines.ErrNoModel, word, path)
		}
	}
	return entries, nil
}

// memoryFile returns a file for the library to load. It lives in memory, so
// a killed worker leaves nothing behind.
func memoryFile(name string, write func(io.Writer) error) (*os.File, error) {
	fd, err := unix.MemfdCreate(name, unix.MFD_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("making a %s: %w", name, err)
	}
	f := os.NewFile(uintptr(fd), name)
	if err := write(f); err != nil {
		_ = f.Close()
		return nil, fmt.Errorf("making a %s: %w", name, err)
	}
	return f, nil
}

func pathOf(f *os.File) string { return fmt.Sprintf("/proc/self/fd/%d", f.Fd()) }

// writeAlternatives lists each entry as a key phrase.
func (s *setup) writeAlternatives(w io.Writer) error {
	for _, e := range s.entries {
		if _, err := fmt.Fprintln(w, e.word); err != nil {
			return err
		}
	}
	return nil
}

func (s *setup) writeDictionary(w io.Writer) error {
	for _, e := range s.entries {
		if _, err := fmt.Fprintln(w, e.word, e.phones); err != nil {
			return err
		}
	}
	if !s.fullDictionary {
		return nil
	}
	// The library keeps the first of two entries for one word.
	all, err := os.Open(s.dict)
	if err != nil {
		return err
	}
	defer all.Close()
	_, err = io.Copy(w, plain.NewReader(all))
	return err
}
