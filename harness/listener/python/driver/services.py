"""Runs each of the three listeners as its own service does. None may return."""

import functools
import queue
import sys
import threading
import traceback
from importlib import import_module
from types import SimpleNamespace
from typing import Any
from unittest.mock import MagicMock

import link
import parts
from rig import Rig


def dinkum(rig: Rig, config: link.Object) -> None:
    module: Any = import_module("ovos_dinkum_listener.service")
    loops: Any = import_module("ovos_dinkum_listener.voice_loop.voice_loop")
    loops.time = rig.clock
    own_verifiers = "verifiers" in rig.setup["own"]
    if not own_verifiers:
        module.find_wake_word_verifier_plugins = dict
    service = module.OVOSDinkumVoiceService(
        mic=rig.microphone(),
        bus=rig.bus,
        on_error=lambda _: link.fail("it crashed"),
    )
    if own_verifiers or rig.setup["verifiers"]:
        if not hasattr(service.hotwords, "verifiers"):
            link.fail("this release has no verifiers, which came with 0.6")
        service.hotwords.verifiers += map(parts.verifier, range(rig.setup["verifiers"]))
    if own_verifiers and not service.hotwords.verifiers:
        link.fail("none of its own verifiers is installed and enabled")
    # A recording's name is a path, and could lead out of the scratch folder.
    service._save_recording = lambda *_: ""
    loop = service.voice_loop

    def status() -> tuple[str, bool]:
        # A thread copies the audio to STT. It must not lag behind audio time.
        for stt in (loop.stt, loop.fallback_stt):
            if hasattr(stt, "engine") and getattr(stt, "queue", None):
                stt.queue.join()
        return loop.state.value, loop.is_muted

    rig.status = status
    rig.check = loop._detect_ww
    service.run()


def simple(rig: Rig, config: link.Object) -> None:
    package: Any = import_module("ovos_simple_listener")
    module: Any = import_module("ovos_simple_listener.__main__")
    package.time = rig.clock
    module.get_mycroft_bus = lambda: rig.bus
    module.OVOSMicrophoneFactory = SimpleNamespace(create=rig.microphone)
    # Upstream takes these as arguments only.
    names = ("max_silence_seconds", "min_speech_seconds", "max_speech_seconds")
    timers = {key: value for key, value in config["listener"].items() if key in names}

    roles = [word["role"] for word in rig.setup["hotwords"]]
    if "listen" not in roles and "wake_word" not in rig.setup["own"]:
        # Speech alone then starts a command.
        module.OVOSWakeWordFactory = SimpleNamespace(create_hotword=lambda _: None)

    def create(**arguments: Any) -> Any:
        listener = package.SimpleListener(**arguments, **timers)
        rig.status = lambda: (listener.state.name.lower(), False)
        return listener

    module.SimpleListener = create
    module.main()


def without_sound_card() -> None:
    """Replaces PyAudio, through which the classic listener would open a microphone."""
    pyaudio = MagicMock(__version__="0.2.14", paInt16=8)
    pyaudio.get_sample_size.return_value = 2
    sys.modules["pyaudio"] = pyaudio


class _Lockstep(queue.Queue[Any]):
    """Holds the classic listener's recorder until its transcriber asks for more."""

    _taken = False

    def put(self, item: Any, block: bool = True, timeout: float | None = None) -> None:
        super().put(item)
        self.join()

    def get(self, block: bool = True, timeout: float | None = None) -> Any:
        if self._taken:
            self.task_done()
        self._taken = True
        return super().get()


# The classic listener has no states, only the functions that it reads in.
_PHASES = {
    "adjust_for_ambient_noise": "calibrating",
    "_wait_until_wake_word": "waiting_wakeword",
    "_record_phrase": "in_command",
}


def classic(rig: Rig, config: link.Object) -> None:
    mic: Any = import_module("mycroft_classic_listener.mic")
    loops: Any = import_module("mycroft_classic_listener.listener")
    module: Any = import_module("mycroft_classic_listener.service")
    mic.play_audio = loops.play_audio = MagicMock()
    loops.Queue = _Lockstep
    loops.MutableMicrophone = functools.partial(
        mic.MutableMicrophone, chunk_size=rig.setup["chunk_size"] // 2
    )

    def read(stream: Any, *_: Any, **__: Any) -> bytes:
        # Upstream's muted stream returns at once, so audio time would stand still.
        while (chunk := rig.read()) is None:
            pass
        return bytes(stream.muted_buffer) if stream.muted else chunk

    def status() -> tuple[str, bool]:
        names = (frame.f_code.co_name for frame, _ in traceback.walk_stack(None))
        phase = next((_PHASES[name] for name in names if name in _PHASES), "")
        return phase, module.loop.is_muted()

    mic.MutableStream.read = read
    rig.status = status
    service = module.ClassicListener(rig.bus)
    service.status.set_ready()
    # The service's own loop would only sleep, and watch the configuration.
    module.loop.start_async()
    producer: threading.Thread = module.loop.producer
    producer.join()
