"""Prints where pymicro-wakeword detects, in the samples on stdin.

The arguments are a manifest, and options for each line of output, as in
"setting=0.5,window=5,refractory=2". A line has the number of samples up to each
detection. The pause is wyoming-microwakeword's, by the audio's clock.
"""

import importlib
import json
import pathlib
import sys
import tempfile
from typing import Any

# Imported by name, because only the test's own environment has it.
pymicro = importlib.import_module("pymicro_wakeword")

RATE = 16000
FRAME = 160


def load(path: pathlib.Path, options: dict[str, str]) -> Any:
    """Sets the cutoff and the window as a user does, in a copy of the manifest."""
    manifest = json.loads(path.read_text())
    manifest["model"] = str(path.parent / manifest["model"])
    manifest["micro"]["probability_cutoff"] = float(options["setting"])
    if "window" in options:
        manifest["micro"]["sliding_window_size"] = int(options["window"])
    with tempfile.NamedTemporaryFile("w") as copy:
        json.dump(manifest, copy)
        copy.flush()
        return pymicro.MicroWakeWord.from_config(copy.name)


def main(manifest: str, *cases: str) -> None:
    audio = sys.stdin.buffer.read()
    frontend = pymicro.MicroWakeWordFeatures()
    rows = [
        (end, row)
        for end in range(FRAME, len(audio) // 2 + 1, FRAME)
        for row in frontend.process_streaming(audio[2 * (end - FRAME) : 2 * end])
    ]
    for case in cases:
        options = dict(option.split("=") for option in case.split(","))
        model = load(pathlib.Path(manifest).resolve(), options)
        pause = float(options.get("refractory", 2)) * RATE
        ends: list[int] = []
        for end, row in rows:
            if model.process_streaming(row) and not (ends and end - ends[-1] < pause):
                ends.append(end)
        print(*ends)


if __name__ == "__main__":
    main(*sys.argv[1:])
