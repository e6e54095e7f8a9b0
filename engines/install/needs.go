package install

import (
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/internal/native"
)

// NotInstalled is the error of an engine that [Engine] has not put under home. It
// names every step that is left, so that the user meets no second surprise.
func NotInstalled(home, name string) error {
	command := "piwwbench engines install " + name
	if tools, libraries := missing(name, Options{Home: home, Arch: runtime.GOARCH}); len(tools)+len(libraries) > 0 {
		return fmt.Errorf("%w: %s; then run: %s", engines.ErrNotInstalled, native.InstallAdvice(append(tools, libraries...)...), command)
	}
	return fmt.Errorf("%w: run: %s", engines.ErrNotInstalled, command)
}

// checkTools names all the missing packages at once. A library alone stops
// nothing, because the engine may be meant for another machine.
func checkTools(name string, opts Options) error {
	tools, libraries := missing(name, opts)
	if len(tools) == 0 {
		return nil
	}
	return fmt.Errorf("installing it needs %s; %s", strings.Join(tools, " and "), native.InstallAdvice(append(tools, libraries...)...))
}

// missing lists the Debian packages that this machine lacks to install an engine, and to run it.
func missing(name string, opts Options) (tools, libraries []string) {
	r := recipes[name]
	if r.Needs != nil {
		tools, libraries = r.Needs(opts.Arch)
	}
	if r.NPM != nil && opts.From == "" && !OnPath("npm") && !r.NPM.Cached(opts.Home) {
		tools = slices.Insert(tools, 0, "npm")
	}
	return tools, libraries
}

// OnPath reports whether a program is installed.
func OnPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}
