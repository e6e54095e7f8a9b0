"""Prints, as JSON, what a device has installed. It changes nothing."""

import hashlib
import json
import subprocess
from pathlib import Path


def output(*argv: str) -> str:
    return subprocess.run(argv, capture_output=True, text=True).stdout.strip()


def digests() -> dict[str, str]:
    """Those that switch.py recorded, and fresh ones of the two files people edit."""
    record = Path("/var/lib/piwwbench-deploy/digests.json")
    recorded = json.loads(record.read_text()) if record.exists() else {}
    found = {path: d for path, d in recorded.items() if Path(path).exists()}
    for name in "piwwbench.yml", "environment":
        if (path := Path("/etc/piwwbench", name)).exists():
            found[str(path)] = hashlib.sha256(path.read_bytes()).hexdigest()
    return found


def main() -> None:
    query = "${db:Status-Status} ${Version}"
    status, _, version = output("dpkg-query", "-Wf", query, "piwwbench").partition(" ")
    shown = output("systemctl", "show", "piwwbench.service").splitlines()
    unit = dict(line.partition("=")[::2] for line in shown)
    text = unit.get("StatusText", "")
    others = "piwwbench-shard", "piwwbench-deploy"
    busy = (u for u in others if output("systemctl", "is-active", u) == "active")
    survey = {
        # The userland's: a 32-bit Pi OS often runs a 64-bit kernel.
        "arch": output("dpkg", "--print-architecture"),
        "status": status or "not-installed",
        "version": version,
        "running": unit.get("ActiveState") == "active"
        and unit.get("UnitFileState") == "enabled",
        "problem": text if text.startswith("Fault: ") else "",
        "busy": next(busy, ""),
        "digests": digests(),
    }
    print(json.dumps(survey))


main()
