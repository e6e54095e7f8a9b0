"""Prints the CPU seconds that a library takes for a second of the samples on stdin.

The argument is pymicro_wakeword or pyopen_wakeword. Each listens for its own
"alexa" model, in frames of its engine's length. Loading is not counted.
"""

import importlib
import sys
import time

RATE = 16000


def main(name: str) -> None:
    library = importlib.import_module(name)
    if name == "pymicro_wakeword":
        frame = 160
        features = library.MicroWakeWordFeatures()
        model = library.MicroWakeWord.from_builtin(library.Model.ALEXA)
        score = model.process_streaming
    else:
        frame = 1280
        features = library.OpenWakeWordFeatures.from_builtin()
        model = library.OpenWakeWord.from_builtin(library.Model.ALEXA)

        def score(embedding: object) -> list[float]:
            return list(model.process_streaming(embedding))

    audio = sys.stdin.buffer.read()
    began = time.process_time()
    for start in range(0, len(audio), 2 * frame):
        for row in features.process_streaming(audio[start : start + 2 * frame]):
            score(row)
    print((time.process_time() - began) / (len(audio) / 2 / RATE))


if __name__ == "__main__":
    main(sys.argv[1])
