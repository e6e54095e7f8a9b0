package config_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/appliance/config"
	_ "github.com/piwwbench/piwwbench/engines/all"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

func TestTheExampleFitsAReSpeakerHAT(t *testing.T) {
	commentedKey := regexp.MustCompile(`(?m)^# ( *[a-z]+:)`)
	file := filepath.Join(t.TempDir(), "piwwbench.yml")
	must.OK(t, os.WriteFile(file, commentedKey.ReplaceAll(must.Read(t, testenv.Root(), "systemd", "piwwbench.yml"), []byte("$1")), 0o600))
	c, err := config.Load(file)
	must.OK(t, err)

	card := "seeed-2mic-voicecard"
	if device := c.Watch.Microphone.Device; !strings.Contains(card, device) {
		t.Errorf("%q is no part of the card's name", device)
	}
	const button = "GPIO17"
	if c.GPIO.Button != button || c.GPIO.LED == button || c.GPIO.Detection == button {
		t.Errorf("want %s as the button and as no output; got %+v", button, c.GPIO)
	}
}
