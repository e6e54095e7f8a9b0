package sherpa

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/internal/model"
	"github.com/piwwbench/piwwbench/internal/disk"
)

// modelFolder is where in the engine's folder the English model is installed.
const modelFolder = "english"

type modelFiles struct{ encoder, decoder, joiner, tokens string }

// findModel finds the files of the model that the options name, or else of the installed one.
func findModel(c engines.Config) (m modelFiles, err error) {
	dir, err := model.Given(c, "model")
	if err != nil {
		return m, err
	}
	if dir == "" {
		dir = filepath.Join(disk.EngineDir(c.Home, name), modelFolder)
		if _, err := os.Stat(dir); err != nil {
			return m, fmt.Errorf("%w: its English model is missing; run \"piwwbench engines install %s\", or give your own with %[2]s:model=DIR", engines.ErrNotInstalled, name)
		}
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return m, fmt.Errorf("%w: model= takes a folder: %w", engines.ErrOption, err)
	}
	// network chooses between the two precisions that the makers publish side by side.
	network := func(part string, quantised bool) string {
		var found []string
		for _, e := range entries {
			if strings.HasPrefix(e.Name(), part) && strings.HasSuffix(e.Name(), ".onnx") {
				found = append(found, e.Name())
			}
		}
		if len(found) == 2 && strings.Contains(found[0], ".int8.") != strings.Contains(found[1], ".int8.") {
			found = slices.DeleteFunc(found, func(file string) bool { return strings.Contains(file, ".int8.") != quantised })
		}
		if len(found) == 1 {
			return filepath.Join(dir, found[0])
		}
		err = errors.Join(err, fmt.Errorf("%w: model: %s has %d files named %s*.onnx, and needs one", engines.ErrOption, dir, len(found), part))
		return ""
	}
	m.encoder = network("encoder", true)
	m.decoder = network("decoder", false)
	m.joiner = network("joiner", true)
	m.tokens = cmp.Or(c.Options["tokens"], filepath.Join(dir, "tokens.txt"))
	return m, err
}
