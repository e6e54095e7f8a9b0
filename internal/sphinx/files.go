package sphinx

import (
	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/native"
	"path/filepath"
)

// Files are one installation's library and its models for US English.
type Files struct {
	Model, Dictionary, LanguageModel string
	// Hint says how to get them when they are missing.
	Hint string
	// libraries is empty for the system's.
	libraries string
}

// Find gives the copy that "make dist-engines" put under a home, or else the system's.
func Find(homeDir string) Files {
	dir := disk.EngineDir(homeDir, "pocketsphinx")
	f, models := Files{Hint: native.InstallAdvice("libpocketsphinx3", "pocketsphinx-en-us")}, systemModels
	if libraries := filepath.Join(dir, "lib"); native.Holds(libraries, soname) {
		f = Files{Hint: "unpack the engines' archive again, or delete " + dir + " to use the system's", libraries: libraries}
		models = filepath.Join(dir, "model")
	}
	f.Model = filepath.Join(models, "en-us")
	f.Dictionary = filepath.Join(models, "cmudict-en-us.dict")
	f.LanguageModel = filepath.Join(models, "en-us.lm.bin")
	return f
}

// Load loads the library.
func (f Files) Load() (*Library, error) {
	if f.libraries == "" {
		return bind(native.Open(soname))
	}
	return bind(native.OpenIn(f.libraries, soname))
}
