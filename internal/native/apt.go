package native

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
)

// InstallAdvice is the end of an error message. It gives a command that this user can paste,
// or else says who can: root often has no sudo, and an ordinary user may have none.
func InstallAdvice(packages ...string) string {
	_, err := exec.LookPath("sudo")
	return advice(os.Geteuid() == 0, err == nil, packages)
}

func advice(root, hasSudo bool, packages []string) string {
	command := "apt-get install " + strings.Join(packages, " ")
	switch {
	case root:
		return "run: " + command
	case hasSudo:
		return "run: sudo " + command
	}
	return "as root, run: " + command
}

// ALSAPackage is the package of ALSA's library on this system.
func ALSAPackage() string { return packagesOf(release()).alsa }

// BLASPackage is the package of a fast BLAS on this system. Debian's default is several times slower.
func BLASPackage() string { return packagesOf(release()).blas }

// packages holds the names that differ between releases. internal/scripts/package.sh makes the same choices for builds.
type packages struct{ alsa, blas string }

var beforeDebian13 = regexp.MustCompile(`^(11|12|bullseye|bookworm)`)

// packagesOf takes the content of /etc/debian_version.
func packagesOf(release string) packages {
	if beforeDebian13.MatchString(release) {
		return packages{alsa: "libasound2", blas: "libatlas3-base"}
	}
	// libatlas3-base still exists, but only leads to the default.
	return packages{alsa: "libasound2t64", blas: "libopenblas0-serial"}
}

func release() string {
	// A system without the file is given the newest names.
	text, _ := os.ReadFile("/etc/debian_version")
	return string(text)
}
