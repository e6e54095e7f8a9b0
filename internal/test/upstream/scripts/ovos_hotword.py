"""Prints when OpenVoiceOS hears the wake word of a mycroft.conf, in seconds.

Usage: ovos_hotword.py MYCROFT_CONF MODELS < SAMPLES

MODELS is a folder of openWakeWord's ONNX files, which stands in for its downloads.
"""

import functools
import importlib
import sys
from pathlib import Path
from typing import Any

# What dinkum's microphones give at a time.
CHUNK_BYTES = 4096


def stay_offline(models: Path) -> None:
    package: Any = importlib.import_module("openwakeword")
    package.utils.download_models = lambda *_: None
    for model in package.MODELS.values():
        model["model_path"] = str(models / Path(model["model_path"]).name)
    package.Model = functools.partial(
        package.Model,
        melspec_model_path=str(models / "melspectrogram.onnx"),
        embedding_model_path=str(models / "embedding_model.onnx"),
    )


def main() -> None:
    # OpenVoiceOS logs to standard output.
    out = sys.stdout
    sys.stdout = sys.stderr
    stay_offline(Path(sys.argv[2]))
    # A reset fills the model's memory with random noise.
    importlib.import_module("numpy.random").seed(0)
    helper = importlib.import_module("ovos_utils.json_helper")
    plugins = importlib.import_module("ovos_plugin_manager.wakewords")
    config = helper.load_commented_json(sys.argv[1])
    word = config["listener"]["wake_word"]
    engine = plugins.OVOSWakeWordFactory.create_hotword(word, config)
    fed = 0
    while chunk := sys.stdin.buffer.read(CHUNK_BYTES):
        fed += len(chunk) // 2
        engine.update(chunk)
        if engine.found_wake_word():
            print(fed / 16000, file=out)


if __name__ == "__main__":
    main()
