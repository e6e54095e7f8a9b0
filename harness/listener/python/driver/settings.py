"""Lays a run's settings over the installed defaults."""

import os
from importlib import import_module
from typing import Any

import link


def _patch(changes: link.Object) -> link.Object:
    configuration = import_module("ovos_config").Configuration
    message = import_module("ovos_bus_client.message").Message
    configuration.patch(message("configuration.patch", {"config": changes}))
    merged: link.Object = configuration.load_all_configs()
    return merged


def _section(settings: link.Object, name: str) -> link.Object:
    section: link.Object = settings.get(name) or {}
    settings[name] = section
    return section


def _name_words(setup: link.Object, installed: link.Object) -> None:
    listener = _section(setup["settings"], "listener")
    hotwords = _section(setup["settings"], "hotwords")
    if "wake_word" not in setup["own"]:
        for name in installed["hotwords"]:
            _section(hotwords, name)["active"] = False
    keys = {"listen": "wake_word", "wakeup": "stand_up_word"}
    # The first word of a role is the one that the simple and classic listeners use.
    for word in reversed(setup["hotwords"]):
        if word["role"] in keys:
            listener[keys[word["role"]]] = word["name"]
    for word in setup["hotwords"]:
        entry: dict[str, Any] = {"active": True, **word["entry"]}
        for role in ("listen", "wakeup", "stopword"):
            entry[role] = role == word["role"]
        hotwords[word["name"]] = entry


def apply(setup: link.Object) -> link.Object:
    """Returns the whole configuration that the listener will see."""
    configuration = import_module("ovos_config").Configuration
    # A change of the files, which are scratch, must not reload the listener.
    configuration.set_config_watcher = staticmethod(lambda *_: None)
    settings = setup["settings"]
    _name_words(setup, _patch(settings))
    _section(settings, "listener").update(
        save_path=os.getcwd(), sample_rate=16000, device_name=None, device_index=None
    )
    fallback = "fallback" if len(setup["streaming"]) > 1 else ""
    _section(settings, "stt")["fallback_module"] = fallback
    return _patch(settings)
