"""Prints livekit-wakeword's score for each 80 ms of the samples on stdin.

It keeps two seconds as that library's listener does, and prints 0 until then.
"""

import collections
import importlib
import sys

# Imported by name, because only the test's own environment has them.
np = importlib.import_module("numpy")
wakeword = importlib.import_module("livekit.wakeword")
listener = importlib.import_module("livekit.wakeword.inference.listener")


def main(head: str) -> None:
    model = wakeword.WakeWordModel(models=[head])
    frames: collections.deque[bytes] = collections.deque(maxlen=listener.CHUNK_FRAMES)
    while frame := sys.stdin.buffer.read(2 * listener.FRAME_SAMPLES):
        frames.append(frame)
        if len(frames) < listener.CHUNK_FRAMES:
            print(0)
            continue
        (score,) = model.predict(np.frombuffer(b"".join(frames), np.int16)).values()
        print(score)


if __name__ == "__main__":
    main(sys.argv[1])
