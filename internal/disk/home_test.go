package disk_test

import (
	"testing"

	"github.com/piwwbench/piwwbench/internal/disk"
)

func TestDir(t *testing.T) {
	t.Chdir("/")
	t.Setenv("HOME", "/home/pi")
	for _, tt := range []struct{ own, xdg, want string }{
		{"/opt/p", "/data", "/opt/p"},
		{"relative", "", "/relative"},
		{"", "/data", "/data/piwwbench"},
		{"", "relative", "/home/pi/.local/share/piwwbench"},
		{"", "", "/home/pi/.local/share/piwwbench"},
	} {
		t.Setenv("PIWWBENCH_HOME", tt.own)
		t.Setenv("XDG_DATA_HOME", tt.xdg)
		if got := disk.Home(); got != tt.want {
			t.Errorf("%+v: got %s", tt, got)
		}
	}
}
