package porcupine

import (
	"context"
	"path"
	"path/filepath"
	"strings"

	"github.com/piwwbench/piwwbench/engines/install"
	"github.com/piwwbench/piwwbench/internal/disk"
)

var (
	porcupinePackage = install.Download{
		File:   "picovoice-porcupine-node-1.9.2.tgz",
		SHA256: "16c3f32ecb77d5c73be85dba752e21f6cc2c045f1dbadc36a187830fedf85a12",
		NPM:    "@picovoice/porcupine-node@1.9.2",
	}
	// The package has no library for 64-bit ARM. This one is from the tag Porcupine-iOS-v1.9.4.
	porcupineARM64 = install.Download{
		File:   "libpv_porcupine.so",
		SHA256: "1af6d6b036469c4ec334e37e92ae5a4c67a7e0d698ae9f70908113304dcc7a00",
		URL: "https://raw.githubusercontent.com/Picovoice/porcupine/599c0f029af01468e6b761dbd52030a66aa89fb0" +
			"/lib/raspberry-pi/cortex-a53-aarch64/libpv_porcupine.so",
	}
)

func init() { install.Register(name, install.Recipe{Assemble: assemble, NPM: &porcupinePackage}) }

func assemble(ctx context.Context, j *install.Job) error {
	library := filepath.Join(j.Stage, "libpv_porcupine.so")
	platform, packaged := "raspberry-pi", ""
	switch j.Arch {
	case "amd64":
		platform, packaged = "linux", "lib/linux/x86_64/pv_porcupine.node"
	case "arm":
		packaged = "lib/raspberry-pi/cortex-a53/pv_porcupine.node"
	case "arm64":
		// Asking for both at once names both if they are missing.
		paths, err := j.Obtain(ctx, porcupinePackage, porcupineARM64)
		if err != nil {
			return err
		}
		if err := disk.Copy(library, paths[1]); err != nil {
			return err
		}
	}
	return j.Unpack(ctx, porcupinePackage, func(name string) string {
		keyword, isModel := strings.CutSuffix(path.Base(name), "_"+platform+".ppn")
		switch {
		case name == packaged:
			return library
		case name == "lib/common/porcupine_params.pv":
			return filepath.Join(j.Stage, path.Base(name))
		case isModel:
			return filepath.Join(j.Stage, "keywords", keyword+".ppn")
		}
		return ""
	})
}
