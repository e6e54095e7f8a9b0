package microwakeword

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/engines/install"
	"github.com/piwwbench/piwwbench/engines/install/installtest"
)

func TestOneErrorNamesEveryMissingDownload(t *testing.T) {
	all := slices.Clone(models)
	installtest.Pin(t, &models[2], "at hand")
	_, err := install.Engine(t.Context(), "microwakeword", install.Options{Home: t.TempDir(), From: installtest.Folder(t, map[string]string{models[2].File: "at hand"})})
	for i, d := range all {
		if named := strings.Contains(fmt.Sprint(err), d.URL); named == (i == 2) {
			t.Errorf("%s is named: %v, in: %v", d.URL, named, err)
		}
	}
}
