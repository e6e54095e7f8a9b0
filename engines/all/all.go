// Package all registers every engine that comes with piwwbench. Import it for
// that effect alone, or import only the packages of the engines that you want.
//
// Libraries and models are looked for when an engine is run, so a program
// builds and starts without them. docs/engines.md has each engine's options.
package all

import (
	// Each registers itself.
	_ "github.com/piwwbench/piwwbench/engines/exec"
	_ "github.com/piwwbench/piwwbench/engines/microwakeword"
	_ "github.com/piwwbench/piwwbench/engines/openwakeword"
	_ "github.com/piwwbench/piwwbench/engines/pocketsphinx"
	_ "github.com/piwwbench/piwwbench/engines/porcupine"
	_ "github.com/piwwbench/piwwbench/engines/sherpa"
	_ "github.com/piwwbench/piwwbench/engines/snowboy"
	_ "github.com/piwwbench/piwwbench/engines/template"
	_ "github.com/piwwbench/piwwbench/engines/wyoming"
)
