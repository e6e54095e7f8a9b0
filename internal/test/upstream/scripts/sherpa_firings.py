"""Prints 1 or 0 for each 1280 samples on stdin: whether sherpa-onnx heard "alexa".

The argument is the folder of the test model.
"""

import importlib
import sys
import tempfile
from array import array

FRAME = 1280


def main(model: str) -> None:
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as keywords:
        print("▁A LE X A", file=keywords, flush=True)
        spotter = importlib.import_module("sherpa_onnx").KeywordSpotter(
            tokens=f"{model}/tokens.txt",
            encoder=f"{model}/encoder.int8.repaired.onnx",
            decoder=f"{model}/decoder.onnx",
            joiner=f"{model}/joiner.int8.onnx",
            keywords_file=keywords.name,
            num_threads=1,
        )
    stream = spotter.create_stream()
    while frame := sys.stdin.buffer.read(2 * FRAME):
        stream.accept_waveform(16000, [sample / 32768 for sample in array("h", frame)])
        fired = False
        while spotter.is_ready(stream):
            spotter.decode_stream(stream)
            if spotter.get_result(stream):
                fired = True
                spotter.reset_stream(stream)
        print(int(fired))


if __name__ == "__main__":
    main(sys.argv[1])
