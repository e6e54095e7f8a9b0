"""Runs the OpenVoiceOS listeners that are installed for this interpreter.

Importing a listener takes seconds, and its state lives in classes. So this
process imports once, and forks for each run.
"""

import os
import sys
from importlib import import_module, metadata

import link
import parts
import sandbox
import services
import settings
from rig import Rig

# For each kind: its distribution, the module to import, and what runs it.
KINDS = {
    "dinkum": ("ovos-dinkum-listener", "ovos_dinkum_listener.service", services.dinkum),
    "simple": ("ovos-simple-listener", "ovos_simple_listener", services.simple),
    "classic": (
        "mycroft-classic-listener",
        "mycroft_classic_listener.service",
        services.classic,
    ),
}


def versions() -> dict[str, str]:
    found = {}
    for kind, (distribution, _, _) in KINDS.items():
        try:
            found[kind] = f"{distribution} {metadata.version(distribution)}"
        except metadata.PackageNotFoundError:
            pass
    return found


def run(setup: link.Object) -> None:
    try:
        config = settings.apply(setup)
        link.call("configured", config=config)
        parts.plug_in(setup, config)
        rig = Rig(setup)
        sandbox.watch_log(rig.running)
        KINDS[setup["kind"]][2](rig, config)
    except BaseException:
        link.fail("it crashed")
    link.fail("it returned before the audio ended")


def main() -> None:
    sandbox.enter()
    services.without_sound_card()
    link.send("hello", versions=versions())
    while True:
        setup = link.receive()
        try:
            import_module(KINDS[setup["kind"]][1])
        except Exception:
            link.fail("it cannot be imported")
        if (child := os.fork()) == 0:
            run(setup)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if status != 0:
            sys.exit(f"the listener's process ended with the status {status}")
        link.send("closed")


if __name__ == "__main__":
    main()
