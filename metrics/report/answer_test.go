package report

import (
	"testing"
)

func TestEngineFlag(t *testing.T) {
	for spec, want := range map[string]string{
		"snowboy":                               "--engine snowboy:setting=1e-5",
		"snowboy:frontend=false,setting=0.4/.5": "--engine snowboy:frontend=false,setting=1e-5",
		`exec:label=a\,setting=1,setting=2`:     `--engine 'exec:label=a\,setting=1,setting=1e-5'`,
		`exec:label=it's $HOME\\,setting=2`:     `--engine 'exec:label=it'\''s $HOME\\,setting=1e-5'`,
	} {
		if got := engineFlag(spec, 1e-5); got != want {
			t.Errorf("%s gives %s, want %s", spec, got, want)
		}
	}
}
