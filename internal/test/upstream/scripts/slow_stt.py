"""An STT plug-in for OpenVoiceOS that takes as long as its "delay" setting says.

It gives one fixed text for a second or more of sound, and nothing for less.
"""

import array
import importlib
import time
from typing import Any

# Imported by name, because only the test's own environment has it.
STT: Any = importlib.import_module("ovos_plugin_manager.templates.stt").STT

FRAME_SAMPLES = 1600
LOUD = 500


class SlowSTT(STT):  # type: ignore[misc]
    available_languages = {"en-US"}

    def execute(self, audio: Any, language: str | None = None) -> str:
        time.sleep(self.config["delay"])
        samples = array.array("h", audio.frame_data)
        starts = range(0, len(samples), FRAME_SAMPLES)
        loud = sum(max(samples[i : i + FRAME_SAMPLES]) > LOUD for i in starts)
        return "hello world" if loud >= 10 else ""
