package exec

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/internal/plain"
)

var (
	// flagName and keyName are the parts of an argument that cannot be a secret.
	flagName = regexp.MustCompile(`^(-[a-zA-Z]|--[a-z][a-z_-]{0,31})$`)
	// harmless is a setting such as 3 or 0.55, or what has been hidden already.
	harmless = regexp.MustCompile(`^(-?\d{1,3}(\.\d{1,6})?|true|false|\[hidden-[0-9a-f]{4}\])$`)
	keyName  = regexp.MustCompile(`^(-{0,2}[a-zA-Z][a-zA-Z_-]{0,31}=)([^=].*)$`)
)

// shortestSecret keeps values such as "0.5" from being blanked out of every message.
const shortestSecret = 5

// splitSecret cuts an argument into what may be shown and what may be a password or a
// token. Only small numbers, the names of flags, and those of files and folders that exist, may be shown.
func splitSecret(dir, arg string) (shown, secret string) {
	secret = arg
	if m := keyName.FindStringSubmatch(arg); m != nil {
		shown, secret = m[1], m[2]
	}
	if flagName.MatchString(arg) || harmless.MatchString(secret) || slices.Contains(pathsIn(dir, secret), secret) {
		return arg, ""
	}
	return shown, secret
}

// hide replaces each secret in the command. The four digits tell two commands
// apart in labels and between shards, and are too few to give a secret away.
func hide(options map[string]string) {
	argv, err := words(options["command"])
	if err != nil {
		delete(options, "command")
		return
	}
	command, hidden := plain.Word(argv[0]), false
	for _, arg := range argv[1:] {
		shown, secret := splitSecret(options["dir"], arg)
		if secret == "" {
			command += " " + quoted(shown)
			continue
		}
		sum := sha256.Sum256([]byte(secret))
		command += fmt.Sprintf(" %s[hidden-%x]", shown, sum[:2])
		hidden = true
	}
	if hidden {
		options["command"] = command
	}
}

// quoted leaves what was hidden before as it is, so that hiding twice changes nothing.
func quoted(arg string) string {
	if strings.Contains(arg, "[hidden-") {
		return arg
	}
	return plain.Word(arg)
}

// secrets are blanked out of what the plug-in prints, since a program that fails often repeats its arguments.
func secrets(c engines.Config) (list []string) {
	argv, _ := words(c.Options["command"]) // a command that cannot be split never runs
	for _, arg := range argv[min(1, len(argv)):] {
		_, secret := splitSecret(c.Options["dir"], arg)
		list = append(list, secret)
		// It may repeat only a part: the token of a header, of an address, or in a shell's command.
		for _, separator := range []string{"=", "Bearer "} {
			for _, after := range strings.Split(secret, separator)[1:] {
				list = append(list, after[:strings.IndexAny(after+" ", " &;\"'")])
			}
		}
	}
	return slices.DeleteFunc(list, func(secret string) bool { return len(secret) < shortestSecret })
}
