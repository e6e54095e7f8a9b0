"""The line to piwwbench: one JSON object a line, on the descriptors 3 and 4.

The two sides take turns. While the listener waits for its microphone,
piwwbench sends commands. While the listener runs, it sends calls, and
piwwbench answers each.
"""

import base64
import json
import os
import sys
import traceback
from typing import Any, NoReturn

Object = dict[str, Any]

_commands = open(3, "rb")
_calls = open(4, "wb")


class PartError(Exception):
    """The failure of one of piwwbench's parts, which a listener must survive."""


def send(call: str, **fields: Any) -> None:
    _calls.write(json.dumps({"call": call, **fields}).encode() + b"\n")
    _calls.flush()


def receive() -> Object:
    line = _commands.readline()
    if not line:
        os._exit(0)
    received: Object = json.loads(line)
    return received


def call(name: str, audio: bytes = b"", **fields: Any) -> Object:
    send(name, audio=base64.b64encode(audio).decode(), **fields)
    answer = receive()
    if "error" in answer:
        raise PartError(answer["error"])
    return answer


def fail(what: str) -> NoReturn:
    """Ends the run with an error, and with the exception that is being handled."""
    error = sys.exc_info()[1]
    if error is not None:
        place = traceback.extract_tb(error.__traceback__)[-1]
        what += f": {type(error).__name__}: {error}"
        what += f" ({os.path.basename(place.filename)}, line {place.lineno})"
    send("fault", text=what)
    os._exit(1)
