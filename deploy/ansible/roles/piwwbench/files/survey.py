"""Prints, as JSON, what a device has installed. It changes nothing."""

import hashlib
import json
import re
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


def memory_limits_off(root: Path) -> bool:
    """Whether the kernel lacks the controller that MemoryMax needs."""
    if (controllers := root / "sys/fs/cgroup/cgroup.controllers").exists():
        return "memory" not in controllers.read_text().split()
    # Under version 1 of cgroups, the last column says whether one is enabled.
    table = root / "proc/cgroups"
    return table.exists() and bool(re.search(r"(?m)^memory\s.*\s0$", table.read_text()))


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
        "memory_limits_off": memory_limits_off(Path("/")),
    }
    print(json.dumps(survey))


if __name__ == "__main__":
    main()
