package microwakeword

import (
	"context"
	"slices"

	"github.com/piwwbench/piwwbench/engines/install"
)

const modelsURL = "https://raw.githubusercontent.com/esphome/micro-wake-word-models/05b65922cc433c9df13e98e32a7fe520758c837e/models/"

var models = slices.Concat(
	install.Under(modelsURL+"v2/", "v2", []install.Download{
		{File: "alexa.json", SHA256: "1d999798b35b1fe2606465b75ab840be51c1811d2909d5e620cefb6e96f8abd0"},
		{File: "alexa.tflite", SHA256: "9011a8155b04de858c48038529235cbc0e42e9fca05a55bf588cb80a653a723b"},
		{File: "hey_jarvis.json", SHA256: "b153867d818675d8abcc9dace474afe7f83551ae0d5a9b1d71a98681320185af"},
		{File: "hey_jarvis.tflite", SHA256: "21a7976add39ee24ec96c63d96b7aaa18e24d1d9824b963e451da8feb4b78b77"},
		{File: "hey_mycroft.json", SHA256: "57b2b06fe5fdbbe834a242fabc7af31e4194a550fc382b2c88636a6d62d0d57e"},
		{File: "hey_mycroft.tflite", SHA256: "c2a9b6ed51182db72e014781d5a4ece1929dc232a40b5b4be384f0295f0e1571"},
		{File: "okay_nabu.json", SHA256: "6dd65604f70fe5ea9d1af73a7bf239529d1fbabc363807f45d2b22ce464ddbed"},
		{File: "okay_nabu.tflite", SHA256: "0689abe1912a95a3318a0d8cb2e67bad0cbcfe3e24dd6e050c75debddfb6f891"},
		{File: "vad.json", SHA256: "bd8c9cd4350814f761e651685ae5196e2a56521aaf5670071ba742927de58ed7"},
		{File: "vad.tflite", SHA256: "7aa4db6d5fb7c5358609f6931e7847d303c16a43d178638bc14104f50d7eff5f"},
	}),
	install.Under(modelsURL, "v1", []install.Download{
		{File: "alexa.json", SHA256: "4144dd703dedeafb2251ff4152a04083df5ad0b10ce8f706cf49ce4b98d33f16"},
		{File: "alexa.tflite", SHA256: "2fcbfbb18462667b1763b05c1080cb2d2891bcad499624c60cbd1d7e4e1c0337"},
	}),
)

func init() {
	install.Register(name, install.Recipe{Assemble: func(ctx context.Context, j *install.Job) error { return j.Place(ctx, models...) }})
}
