package install

import (
	"context"
	"path"
	"path/filepath"
	"strings"
)

var (
	porcupinePackage = download{
		file:   "picovoice-porcupine-node-1.9.2.tgz",
		sha256: "16c3f32ecb77d5c73be85dba752e21f6cc2c045f1dbadc36a187830fedf85a12",
		npm:    "@picovoice/porcupine-node@1.9.2",
	}
	// The package has no library for 64-bit ARM. This one is from the tag Porcupine-iOS-v1.9.4.
	porcupineARM64 = download{
		file:   "libpv_porcupine.so",
		sha256: "1af6d6b036469c4ec334e37e92ae5a4c67a7e0d698ae9f70908113304dcc7a00",
		url: "https://raw.githubusercontent.com/Picovoice/porcupine/599c0f029af01468e6b761dbd52030a66aa89fb0" +
			"/lib/raspberry-pi/cortex-a53-aarch64/libpv_porcupine.so",
	}
)

func porcupine(ctx context.Context, j *job) error {
	archive, err := j.obtain(ctx, porcupinePackage)
	if err != nil && j.Arch == "arm64" {
		return j.alsoMissing(err, []download{porcupineARM64})
	}
	if err != nil {
		return err
	}
	library := filepath.Join(j.stage, "libpv_porcupine.so")
	platform, packaged := "raspberry-pi", ""
	switch j.Arch {
	case "amd64":
		platform, packaged = "linux", "lib/linux/x86_64/pv_porcupine.node"
	case "arm":
		packaged = "lib/raspberry-pi/cortex-a53/pv_porcupine.node"
	case "arm64":
		source, err := j.obtain(ctx, porcupineARM64)
		if err != nil {
			return err
		}
		if err := copyFile(library, source); err != nil {
			return err
		}
	}
	return unpack(archive, func(name string) string {
		keyword, isModel := strings.CutSuffix(path.Base(name), "_"+platform+".ppn")
		switch {
		case name == packaged:
			return library
		case name == "lib/common/porcupine_params.pv":
			return filepath.Join(j.stage, path.Base(name))
		case isModel:
			return filepath.Join(j.stage, "keywords", keyword+".ppn")
		}
		return ""
	})
}
