// Package version names this build.
package version

import "runtime/debug"

// stamped is set by the linker in the Makefile's builds.
var stamped string

// String is the version from the build, or "devel".
func String() string {
	if stamped != "" {
		return stamped
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
