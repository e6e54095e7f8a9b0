"""Prints where wyoming-openwakeword 1 detects "alexa", in the samples on stdin.

Each argument has the options for a line of output, as in
"setting=0.5,trigger_level=2". A line has the number of samples up to each
detection.

The service drops audio that comes too fast, and stamps a detection with the
latest chunk's time. So a chunk is sent once it has logged its score for the last.
"""

import importlib
import subprocess
import sys
import tempfile
from socket import AF_UNIX, socket
from time import sleep
from typing import IO

# Imported by name, because only the test's own environment has them.
audio_events = importlib.import_module("wyoming.audio")
events = importlib.import_module("wyoming.event")

FORMAT = {"rate": 16000, "width": 2, "channels": 1}
STEP = 1280
# It needs this many samples beyond a step, and WARM_UP for its first score.
OVERLAP = 480
WARM_UP = 25 * STEP + OVERLAP


def await_line(log: IO[str], text: str) -> None:
    seen = []
    for line in log:
        if text in line:
            return
        seen.append(line)
        if line.startswith("ERROR"):
            break
    sys.exit(f"the service did not log {text!r}:\n{''.join(seen)}")


def stream(path: str, log: IO[str], audio: bytes) -> list[int]:
    await_line(log, "Ready")
    with socket(AF_UNIX) as connection:
        # It says that it is ready just before it listens.
        for _ in range(1000):
            if connection.connect_ex(path) == 0:
                break
            sleep(0.01)
        connection.settimeout(60)
        service = connection.makefile("rwb")
        events.write_event(audio_events.AudioStart(**FORMAT).event(), service)
        for end in range(OVERLAP, len(audio) // 2 + 1, STEP):
            samples = audio[2 * max(0, end - STEP) : 2 * end]
            chunk = audio_events.AudioChunk(audio=samples, timestamp=end, **FORMAT)
            events.write_event(chunk.event(), service)
            if end >= WARM_UP:
                await_line(log, ", probability=")
        # The answer to this comes after the detections.
        events.write_event(events.Event("describe"), service)
        ends = []
        while (event := events.read_event(service)).type != "info":
            if event.type == "detection":
                ends.append(event.data["timestamp"])
        return ends


def detections(options: dict[str, str], audio: bytes) -> list[int]:
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/socket"
        command = [
            *(sys.executable, "-m", "wyoming_openwakeword"),
            *("--uri", f"unix://{path}", "--preload-model", "alexa"),
            *("--threshold", options["setting"]),
            *("--trigger-level", options.get("trigger_level", "1")),
            *("--debug", "--debug-probability"),
        ]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as service:
            try:
                assert service.stderr
                return stream(path, service.stderr, audio)
            finally:
                service.kill()


def main(*cases: str) -> None:
    audio = sys.stdin.buffer.read()
    for case in cases:
        print(*detections(dict(option.split("=") for option in case.split(",")), audio))


if __name__ == "__main__":
    main(*sys.argv[1:])
