"""The bus, the clock and the microphone that a listener runs on."""

import base64
import json
import os
import threading
from collections.abc import Callable
from importlib import import_module
from types import SimpleNamespace
from typing import Any

import link


class Rig:
    def __init__(self, setup: link.Object) -> None:
        self.setup = setup
        self.running = threading.Event()
        self._now = 0.0
        # Stands in for the module time.
        self.clock = SimpleNamespace(time=lambda: self._now)
        # Each service sets these: its state and mute, and its wake-word check alone.
        self.status: Callable[[], tuple[str, bool]] = lambda: ("", False)
        self.check: Callable[[bytes], object] = lambda _: link.fail("it has no gate")

        self._injecting = False
        self._message = import_module("ovos_bus_client.message").Message
        self.bus: Any = import_module("ovos_utils.fakebus").FakeBus()
        self.bus.started_running = True
        # Nobody answers, so a start would wait 3 s to learn the volume.
        self.bus.wait_for_response = lambda *_, **__: None
        self.bus.on("message", self._pass_on)

    def _pass_on(self, text: str) -> None:
        if self._injecting:
            self._injecting = False
        elif self.running.is_set():
            link.call("emit", message=json.loads(text))

    def read(self) -> bytes | None:
        """Obeys commands until one brings the next chunk. The process ends in here."""
        self.running.set()
        while True:
            state, muted = self.status()
            link.send("read", state=state, muted=muted)
            command = link.receive()
            self._now = command["now"]
            audio = base64.b64decode(command.get("audio", ""))
            if command["do"] == "hear":
                return audio or None
            if command["do"] == "check":
                self.check(audio)
            elif command["do"] == "handle":
                self._handle(command["message"])
            else:
                os._exit(0)

    def _handle(self, message: link.Object) -> None:
        self._injecting = True
        self.bus.emit(
            self._message(message["type"], message["data"], message["context"])
        )
        self._injecting = False

    def microphone(self) -> Any:
        base = import_module("ovos_plugin_manager.templates.microphone").Microphone
        methods = {
            "start": lambda _: None,
            "stop": lambda _: None,
            "read_chunk": lambda _: self.read(),
        }
        return type("Microphone", (base,), methods)(chunk_size=self.setup["chunk_size"])
