package main

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/shlex"

	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

var (
	// A block may follow "<!-- not run: REASON -->", or "<!-- file: NAME -->" to be saved for later commands.
	// A block of text is output of the page's commands above it, unless it follows "<!-- not checked: REASON -->".
	fencedBlock = regexp.MustCompile("(?ms)(?:^<!-- (not run|not checked|file): ([^\n]*?) -->\n+)?^```(\\w*)\n(.*?)^```")
	link        = regexp.MustCompile(`\]\(([^):]*?)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor = regexp.MustCompile(`[^\w -]`)
)

func pages(t *testing.T) []string {
	found, err := filepath.Glob(filepath.Join(testenv.Root(), "docs", "*.md"))
	must.OK(t, err)
	return append(found, filepath.Join(testenv.Root(), "README.md"))
}

// commands gives the arguments of each piwwbench command in a script, up to any pipe or redirection.
func commands(t *testing.T, script string) (all [][]string) {
	for line := range strings.Lines(strings.ReplaceAll(script, "\\\n", " ")) {
		words, err := shlex.Split(line)
		must.OK(t, err)
		if end := slices.IndexFunc(words, func(w string) bool { return strings.ContainsAny(w[:min(1, len(w))], "|<>&") }); end >= 0 {
			words = words[:end]
		}
		if len(words) > 0 && (words[0] == "piwwbench" || words[0] == "bin/piwwbench") {
			all = append(all, words[1:])
		}
	}
	return all
}

// checkUsage parses a command, and does not run it.
func checkUsage(args []string) error {
	root := rootCommand()
	root.SetOut(io.Discard)
	args, err := spreadLists(root, args)
	if err != nil {
		return err
	}
	cmd, rest, err := root.Find(args)
	if err != nil {
		return err
	}
	cmd.InitDefaultHelpFlag()
	return errors.Join(cmd.ParseFlags(rest), cmd.ValidateArgs(cmd.Flags().Args()))
}

// readersFolder holds the files that the manual's commands name, in small.
func readersFolder(t *testing.T) string {
	dir, root := t.TempDir(), testenv.Root()
	for name, from := range map[string]string{
		"alexa/1.flac": "positives/slt-slow.flac", "alexa/2.flac": "positives/awb-slow.flac", "clip.wav": "positives/slt-slow.flac",
		"speech/1.flac": "background/00.flac", "noise/1.flac": "noise/hiss.flac",
	} {
		must.OK(t, os.MkdirAll(filepath.Join(dir, filepath.Dir(name)), 0o755))
		must.OK(t, os.WriteFile(filepath.Join(dir, name), must.Read(t, root, "internal/sample/data", from), 0o644))
	}
	for _, name := range []string{"old.onnx", "new.onnx"} {
		must.OK(t, os.Symlink(filepath.Join(disk.EngineDir(disk.Home(), "openwakeword"), "alexa_v0.1.onnx"), filepath.Join(dir, name)))
	}
	must.OK(t, os.Symlink(filepath.Join(root, "engines"), filepath.Join(dir, "engines")))
	return dir
}

// missingLine gives the first line of an excerpt that the output lacks, in that order. Spacing does not count, and "…" stands for anything.
func missingLine(excerpt, output string) string {
	squeeze := func(line string) string { return strings.Join(strings.Fields(line), " ") }
	printed := strings.Split(output, "\n")
	for line := range strings.Lines(excerpt) {
		if line = squeeze(line); line == "" || line == "…" {
			continue
		}
		pattern := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*") + "$")
		at := slices.IndexFunc(printed, func(p string) bool { return pattern.MatchString(squeeze(p)) })
		if at < 0 {
			return line
		}
		printed = printed[at+1:]
	}
	return ""
}

func TestTheManualsCommands(t *testing.T) {
	testenv.Engines(t, "pocketsphinx", "snowboy", "porcupine", "openwakeword", "microwakeword")
	for _, page := range pages(t) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			dir := readersFolder(t)
			var printed []byte
			for _, block := range fencedBlock.FindAllStringSubmatch(string(must.Read(t, page)), -1) {
				marker, name, language, text := block[1], block[2], block[3], block[4]
				if marker == "file" {
					must.OK(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
				}
				if language == "text" && marker == "" {
					if line := missingLine(text, string(printed)); line != "" {
						t.Errorf("the page shows %q, but its commands printed:\n%s", line, printed)
					}
				}
				if language != "sh" {
					continue
				}
				for _, args := range commands(t, text) {
					var out []byte
					err := checkUsage(args)
					if err == nil && marker == "" {
						cmd := exec.CommandContext(t.Context(), "piwwbench", args...)
						cmd.Dir = dir
						out, err = cmd.CombinedOutput()
						printed = append(printed, out...)
					}
					if err != nil {
						t.Errorf("piwwbench %s: %v\n%s", strings.Join(args, " "), err, out)
					}
				}
			}
		})
	}
}

func TestTheManualsLinks(t *testing.T) {
	for _, page := range pages(t) {
		for _, found := range link.FindAllStringSubmatch(fencedBlock.ReplaceAllString(string(must.Read(t, page)), ""), -1) {
			target, anchor := page, found[2]
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(page), found[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", filepath.Base(page), err)
				continue
			}
			isAnchor := func(h []string) bool {
				return strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == anchor
			}
			if anchor != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(string(must.Read(t, target)), -1), isAnchor) {
				t.Errorf("%s: %s has no heading %q", filepath.Base(page), filepath.Base(target), anchor)
			}
		}
	}
}
