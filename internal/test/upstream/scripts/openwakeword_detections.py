"""Prints where openWakeWord's predict detects, in the samples on stdin.

The arguments are a folder of ONNX models, Silero's file, and options for each
line of output, as in "setting=0.5,debounce=1,vad=0.5". A line has the number
of samples up to each detection.
"""

import functools
import importlib
import sys
from unittest import mock

# It imports these only to download and to train.
for unused in ("requests", "tqdm", "openwakeword.custom_verifier_model"):
    sys.modules[unused] = mock.Mock()

# Imported by name, because only the test's own environment has them.
np = importlib.import_module("numpy")
openwakeword = importlib.import_module("openwakeword")

STEP = 1280
HEAD = "alexa_v0.1"


def detections(folder: str, options: dict[str, str], audio: bytes) -> list[int]:
    model = openwakeword.Model(
        wakeword_models=[f"{folder}/{HEAD}.onnx"],
        melspec_model_path=f"{folder}/melspectrogram.onnx",
        embedding_model_path=f"{folder}/embedding_model.onnx",
        inference_framework="onnx",
        vad_threshold=float(options.get("vad", 0)),
    )
    threshold = float(options["setting"])
    samples = np.frombuffer(audio, np.int16)
    ends = []
    for end in range(STEP, len(samples) + 1, STEP):
        scores = model.predict(
            samples[end - STEP : end],
            threshold={HEAD: threshold},
            debounce_time=float(options.get("debounce", 0)),
        )
        if scores[HEAD] >= threshold:
            ends.append(end)
    return ends


def main(folder: str, silero: str, *cases: str) -> None:
    audio = sys.stdin.buffer.read()
    # It looks for Silero inside its own package, and has no option for another place.
    detector = functools.partial(openwakeword.VAD, silero)
    with mock.patch.object(openwakeword, "VAD", detector):
        for case in cases:
            options = dict(option.split("=") for option in case.split(","))
            print(*detections(folder, options, audio))


if __name__ == "__main__":
    main(*sys.argv[1:])
