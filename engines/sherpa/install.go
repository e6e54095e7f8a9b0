package sherpa

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/piwwbench/piwwbench/engines/install"
)

// libraries are the makers' own packages. They publish the one for 32-bit ARM only as a wheel.
var libraries = map[string]*install.Download{
	"amd64": {
		File:   "sherpa-onnx-linux-x64-" + version + ".tgz",
		SHA256: "13291bcd825da5858ca27a35443e9a2c229a40616c0910086de2db12c5c9312c",
		NPM:    "sherpa-onnx-linux-x64@" + version,
	},
	"arm64": {
		File:   "sherpa-onnx-linux-arm64-" + version + ".tgz",
		SHA256: "e1671ad6e94e51947229a5736d06022780f3fba967da8d917173cd9765902ee8",
		NPM:    "sherpa-onnx-linux-arm64@" + version,
	},
	"arm": {
		File:   "sherpa_onnx_core-" + version + "-py3-none-manylinux_2_35_armv7l.whl",
		SHA256: "2d875f5de5856e30f54917222463ddac9fcdfd4191c188b6f0e7f7c04482afa4",
		Wheel:  true,
	},
}

const modelArchive = "sherpa-onnx-kws-zipformer-gigaspeech-3.3M-2024-01-01.tar.bz2"

var englishModel = install.Download{
	File:   modelArchive,
	SHA256: "f170013b4716e41b62b9bfd809687c207cef798ef9bc6534d524e17af9b6561a",
	URL:    "https://github.com/k2-fsa/sherpa-onnx/releases/download/kws-models/" + modelArchive,
}

func init() { install.Register(name, install.Recipe{Assemble: assemble}) }

func assemble(ctx context.Context, j *install.Job) error {
	err := j.Unpack(ctx, *libraries[j.Arch], func(member string) string {
		if file := path.Base(member); slices.Contains([]string{libraryFile, runtimeFile}, file) {
			return filepath.Join(j.Stage, file)
		}
		return ""
	})
	if err != nil {
		return err
	}
	if _, err := j.Obtain(ctx, englishModel); err != nil {
		j.Lacks = fmt.Errorf("its library is installed, for a model of your own (%s:model=DIR), but not its English model: %w", name, err)
		return ctx.Err()
	}
	return j.Unpack(ctx, englishModel, func(member string) string {
		if file := path.Base(member); path.Ext(file) == ".onnx" || file == "tokens.txt" {
			return filepath.Join(j.Stage, modelFolder, file)
		}
		return ""
	})
}
