"""Keeps OpenVoiceOS off the network and in the scratch folder, and shows the
crashes that it would swallow.

This guards against its defaults. It does not confine hostile code.
"""

import importlib
import socket
import sys
import tempfile
import threading
from typing import Any

import link


def _refuse_network(event: str, args: tuple[Any, ...]) -> None:
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        raise OSError(f"piwwbench allows no network here, and {args[0]} was asked for")
    if event in ("socket.connect", "socket.sendto"):
        if args[0].family != socket.AF_UNIX:
            raise OSError("piwwbench allows no network here")


def enter() -> None:
    """Must come before the first import of OpenVoiceOS, which makes folders."""
    sys.addaudithook(_refuse_network)
    try:
        memory = importlib.import_module("memory_tempfile")
    except ImportError:
        return
    # Its locks and caches would go to /dev/shm, beside those of the real service.
    memory.MemoryTempfile.gettempdir = lambda _: tempfile.gettempdir()


def watch_log(running: threading.Event) -> None:
    """Makes a logged exception an error, once the listener is running."""

    def error(*args: Any, **_: Any) -> None:
        print(*args, file=sys.stderr, flush=True)
        raised = sys.exc_info()[1]
        if running.is_set() and raised and not isinstance(raised, link.PartError):
            link.fail("it went on after a crash")

    log = importlib.import_module("ovos_utils.log").LOG
    log.error = log.exception = error
    # Each line would walk the stack, which costs more than a chunk of audio.
    log.debug = log.info = log.warning = lambda *_, **__: None
    threading.excepthook = lambda _: link.fail("one of its threads crashed")
