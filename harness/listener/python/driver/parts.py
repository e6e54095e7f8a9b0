"""Plug-ins that ask piwwbench, and the factories that hand them to a listener."""

import inspect
from collections.abc import Callable
from importlib import import_module
from types import SimpleNamespace
from typing import Any

import link

Hypotheses = list[tuple[str, float]]


def _template(module: str, name: str) -> Any:
    return getattr(import_module("ovos_plugin_manager.templates." + module), name)


def hotword(name: str, index: int | None) -> Any:
    """Returns the engine of one of piwwbench's words, or a deaf one for None."""
    base = _template("hotwords", "HotWordEngine")
    # Until 2025 found_wake_word took audio. A caller of the other form must fail.
    takes_audio = len(inspect.signature(base.found_wake_word).parameters) > 1

    def ask(call: str, audio: bytes = b"") -> bool:
        return index is not None and "yes" in link.call(call, audio, index=index)

    class Hotword(base):  # type: ignore[misc, valid-type]
        def update(self, chunk: bytes) -> None:
            ask("update", chunk)

        def reset(self) -> None:
            ask("reset")

        def found_wake_word(self) -> bool:
            return ask("found")

    class OlderHotword(Hotword):
        def found_wake_word(self, audio: bytes = b"") -> bool:
            return ask("found")

    return (OlderHotword if takes_audio else Hotword)(name)


def vad() -> Any:
    # It inherits extract_speech, which is under test.
    class VAD(_template("vad", "VADEngine")):  # type: ignore[misc]
        def is_silence(self, chunk: bytes) -> bool:
            return "yes" in link.call("silent", chunk)

        def reset(self) -> None:
            link.call("reset_vad")

    return VAD()


def verifier(index: int) -> Any:
    return SimpleNamespace(
        verify=lambda a: "yes" in link.call("verify", a, index=index)
    )


def _transcribe(index: int, audio: bytes, lang: str) -> Hypotheses:
    answer = link.call("transcribe", audio, index=index, text=lang)
    return [(h["Text"], float(h["Confidence"])) for h in answer.get("hypotheses", [])]


def _samples(audio: Any) -> bytes:
    if (audio.sample_rate, audio.sample_width) == (16000, 2):
        return bytes(audio.frame_data)
    return bytes(audio.get_raw_data(convert_rate=16000, convert_width=2))


def stt(index: int, streaming: bool, lang: str) -> Any:
    """Returns piwwbench's STT for the index 0, and its fallback for 1."""

    class STT(_template("stt", "STT")):  # type: ignore[misc]
        available_languages = {lang}

        def transcribe(self, audio: Any, lang: str | None = None) -> Hypotheses:
            return _transcribe(index, _samples(audio), lang or self.lang)

        def execute(self, audio: Any, language: str | None = None) -> str | None:
            hypotheses = self.transcribe(audio, language)
            return hypotheses[0][0] if hypotheses else None

    class StreamingSTT(_template("stt", "StreamingSTT")):  # type: ignore[misc]
        available_languages = {lang}
        heard = b""

        def create_streaming_thread(self) -> None:
            """It needs none."""

        def stream_start(self, language: str | None = None) -> None:
            self.heard = b""
            link.call("start_stream", index=index)

        def stream_data(self, data: bytes) -> None:
            self.heard += data
            link.call("stream", data, index=index)

        def transcribe(self, audio: Any = None, lang: str | None = None) -> Hypotheses:
            heard = _samples(audio) if audio else self.heard
            self.heard = b""
            return _transcribe(index, heard, lang or self.lang)

    return (StreamingSTT if streaming else STT)({"lang": lang})


def _overheard(plugin: Any) -> Any:
    """Gives piwwbench's STT a copy of the audio that the device's own one gets."""
    streamed = bytearray()
    depth = 0

    def report(method: Callable[..., Any]) -> Callable[..., Any]:
        def reporting(audio: Any = None, *args: Any, **kwargs: Any) -> Any:
            nonlocal depth
            # Either method may call the other.
            if depth == 0:
                _transcribe(0, _samples(audio) if audio else bytes(streamed), "")
                streamed.clear()
            depth += 1
            try:
                return method(audio, *args, **kwargs)
            finally:
                depth -= 1

        return reporting

    plugin.execute = report(plugin.execute)
    plugin.transcribe = report(plugin.transcribe)
    if plugin.can_stream:
        stream = plugin.stream_data

        def stream_data(data: bytes) -> None:
            streamed.extend(data)
            stream(data)

        plugin.stream_data = stream_data
    return plugin


def _load(what: str, create: Callable[..., Any], *args: Any) -> Any:
    """Loads a plug-in of the device's. A listener would go on without it, deaf."""
    try:
        plugin = create(*args)
    except Exception:
        link.fail(f"its own {what} plug-in did not load")
    return plugin


def plug_in(setup: link.Object, config: link.Object) -> None:
    """Makes upstream's factories give piwwbench's parts, or the device's own."""
    own = setup["own"]
    words = import_module("ovos_plugin_manager.wakewords").OVOSWakeWordFactory
    vads = import_module("ovos_plugin_manager.vad").OVOSVADFactory
    stts = import_module("ovos_plugin_manager.stt").OVOSSTTFactory
    own_word, own_vad, own_stt = words.create_hotword, vads.create, stts.create
    names = [word["name"] for word in setup["hotwords"]]
    main = config["listener"]["wake_word"].replace(" ", "_")

    def create_hotword(name: str, *_: Any, **__: Any) -> Any:
        name = name.replace(" ", "_")
        if name in names:
            return hotword(name, names.index(name))
        listens = name == main or config["hotwords"].get(name, {}).get("listen")
        if "wake_word" in own and listens:
            return _load("wake-word", own_word, name)
        return hotword(name, None)

    def create_stt(section: link.Object | None = None) -> Any:
        index = int(section is not None and section.get("module") == "fallback")
        if "stt" in own and index == 0:
            return _overheard(_load("STT", own_stt, section))
        return stt(index, setup["streaming"][index], config["lang"])

    words.create_hotword = create_hotword
    stts.create = create_stt
    vads.create = lambda *args: _load("VAD", own_vad, *args) if "vad" in own else vad()
