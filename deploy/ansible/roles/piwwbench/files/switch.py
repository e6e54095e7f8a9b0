"""Carries out plan.py's plan on a device: all of it, or none.

The plan comes as JSON on standard input, since it holds the access key. What is new is
unpacked and validated beside the running service, and only then moved into place. If
the service is not healthy afterwards, all that was there before is put back.
"""

import contextlib
import fcntl
import grp
import http.client
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

UNIT = "piwwbench.service"
PROGRAM = Path("/usr/bin/piwwbench")  # stands for the whole package
HOME = Path("/var/lib/piwwbench")
CONFIG = Path("/etc/piwwbench/piwwbench.yml")
ENVIRONMENT = Path("/etc/piwwbench/environment")

WORK = Path("/var/lib/piwwbench-deploy")
DIGESTS = WORK / "digests.json"
INCOMING = WORK / "incoming"  # kept after a failure, to save the next upload
UNPACKED, NEW, OLD = WORK / "package", WORK / "new", WORK / "old"
KEPT = HOME / "kept"  # gets what was in the way, and is not the role's to delete

Plan = dict[str, Any]


class Failure(Exception):
    pass


def run(*argv: str | Path, check: bool = True) -> str:
    done = subprocess.run(argv, capture_output=True, text=True, errors="replace")
    if check and done.returncode != 0:
        said = (done.stdout + done.stderr).strip()
        raise Failure(f"{argv[0]} ended with status {done.returncode}: {said}")
    return done.stdout.strip()


def unit(name: str) -> str:
    return run("systemctl", "show", "-P", name, UNIT)


def under(root: Path, path: Path) -> Path:
    return root / path.relative_to("/")


def delete(*paths: Path) -> None:
    run("rm", "-rf", "--one-file-system", *paths)


def move(source: Path, to: Path) -> None:
    to.parent.mkdir(parents=True, exist_ok=True)
    run("mv", "--no-target-directory", source, to)


def stage(plan: Plan) -> list[Path]:
    """Builds under NEW the paths that it returns, and unpacks a new package."""
    NEW.mkdir(mode=0o700)
    under(NEW, CONFIG).parent.mkdir(parents=True)
    under(NEW, CONFIG).write_text(plan["config"], encoding="utf-8")
    under(NEW, ENVIRONMENT).touch(mode=0o600)
    under(NEW, ENVIRONMENT).write_text(plan["environment"])
    paths = [CONFIG, ENVIRONMENT]
    for name, archive in plan["archives"].items():
        if (path := Path(name)) == PROGRAM:
            run("dpkg-deb", "--extract", INCOMING / archive, UNPACKED)
            continue
        under(NEW, path).mkdir(parents=True)
        # The engines' archive has the folder itself, and the others its content.
        into = under(NEW, HOME if path == HOME / "engines" else path)
        run("tar", "--no-same-owner", "-xf", INCOMING / archive, "-C", into)
        paths.append(path)
    return paths


@contextlib.contextmanager
def mount_points(binds: dict[Path, Path]) -> Iterator[None]:
    """Makes the missing ones for a while. systemd would leave them behind."""
    with contextlib.ExitStack() as undo:
        for path, source in binds.items():
            for missing in [p for p in (*path.parents[::-1], path) if not p.exists()]:
                if missing == path and source.is_file():
                    missing.touch()
                    undo.callback(missing.unlink)
                else:
                    missing.mkdir()
                    undo.callback(missing.rmdir)
        yield


def validate(paths: list[Path], removals: list[Path]) -> None:
    """Runs "serve --check" in a unit that sees the new files in their final places."""
    binds = {path: under(NEW, path) for path in paths if path != ENVIRONMENT}
    for shared in UNPACKED.glob("usr/share/**/piwwbench/"):
        if shared.is_dir():
            binds["/" / shared.relative_to(UNPACKED)] = shared
    groups = {"audio", "gpio"} & {group.gr_name for group in grp.getgrall()}
    properties = [
        "User=piwwbench",
        "DynamicUser=yes",  # until the package has made the user
        f"SupplementaryGroups={' '.join(groups)}",
        "ProtectHome=read-only",
        "RuntimeMaxSec=30min",
        f"Environment=PIWWBENCH_HOME={HOME}",
        f"EnvironmentFile={under(NEW, ENVIRONMENT)}",
        *(f'BindReadOnlyPaths="{source}":"{path}"' for path, source in binds.items()),
        *(f'InaccessiblePaths="{path}"' for path in removals),
    ]
    program = under(UNPACKED, PROGRAM) if UNPACKED.exists() else PROGRAM
    with mount_points(binds):
        run(
            *("systemd-run", "--quiet", "--wait", "--pipe", "--collect"),
            *(f"--property={p}" for p in properties),
            *(program, "serve", "--config", CONFIG, "--check"),
        )


def repack() -> Path | None:
    """Makes a package of the installed one, which may have come from anywhere."""
    fields = run("dpkg-query", "--status", "piwwbench", check=False).splitlines()
    if not any(f.startswith("Status:") and f.endswith(" installed") for f in fields):
        return None
    root = OLD / "package"
    (root / "DEBIAN").mkdir(parents=True)
    # The configuration stays out, or dpkg would take it for the package's own.
    state = ("Status:", "Config-Version:", "Conffiles:", " /etc/")
    control = "".join(f"{f}\n" for f in fields if not f.startswith(state))
    (root / "DEBIAN/control").write_text(control)
    for script in run("dpkg-query", "--control-path", "piwwbench").splitlines():
        shutil.copy(script, root / "DEBIAN" / Path(script).suffix[1:])
    for name in run("dpkg-query", "--listfiles", "piwwbench").splitlines():
        if name.startswith("/") and (path := Path(name)).exists():
            if path.is_dir():
                under(root, path).mkdir(exist_ok=True)
            elif not name.startswith("/etc/"):
                shutil.copy2(path, under(root, path), follow_symlinks=False)
    run("dpkg-deb", "-Znone", "--build", root, OLD / "package.deb")
    return OLD / "package.deb"


def install(package: Path) -> None:
    run("dpkg", "--force-confold", "--install", package)


def problem(plan: Plan) -> str:
    """Says why the service is not healthy, or nothing."""
    if plan["guarded"]:
        # HTTP wants TLS or a password. The status line names a fault too.
        text = unit("StatusText")
        return text if text.startswith("Fault: ") else ""
    host, _, port = plan["address"].rpartition(":")
    host = "127.0.0.1" if host in ("", "0.0.0.0", "[::]") else host.strip("[]")
    try:
        with contextlib.closing(http.client.HTTPConnection(host, int(port), 10)) as c:
            c.request("GET", "/healthz")
            reply = c.getresponse()
            if reply.status == 200:
                return ""
            return f"{reply.status} {reply.read(2000).decode(errors='replace').strip()}"
    except (OSError, http.client.HTTPException) as error:
        return str(error)


def start() -> None:
    # The package may have tried already.
    if unit("SubState") == "auto-restart":
        raise Failure("the service did not start")
    run("systemctl", "start", UNIT)


def await_health(plan: Plan) -> None:
    """A microphone or an engine can fail just after the start, so health must last."""
    pid = unit("MainPID")
    well_since = time.monotonic()
    deadline = well_since + float(plan["health_timeout"])
    while True:
        time.sleep(0.25)
        if pid == "0" or unit("MainPID") != pid:
            raise Failure("the service stopped")
        if reason := problem(plan):
            if (well_since := time.monotonic()) > deadline:
                raise Failure(f"the service is not healthy: {reason}")
        elif time.monotonic() - well_since >= float(plan["healthy_for"]):
            return


def foreign(paths: list[Path]) -> list[Path]:
    """Lists what is in the place of the role's folders, and was not put there by it."""
    recorded = json.loads(DIGESTS.read_text()) if DIGESTS.exists() else {}
    return [
        path
        for path in paths
        if path.is_relative_to(HOME) and path.exists() and str(path) not in recorded
    ]


def switch(plan: Plan, paths: list[Path], removals: list[Path]) -> None:
    OLD.mkdir(mode=0o700)
    package = plan["archives"].get(str(PROGRAM))
    previous = repack() if package else None
    was_active, was_configured = unit("ActiveState") == "active", CONFIG.parent.exists()
    began = f"--since=@{time.time():.6f}"
    others = foreign(paths)
    kept = KEPT / time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
    moved: list[tuple[Path, Path]] = []
    try:
        run("systemctl", "stop", UNIT, check=False)
        # The digests go first, so that after a power cut the next run does it all.
        moves = [
            (p, kept / p.relative_to(HOME) if p in others else under(OLD, p))
            for p in (DIGESTS, *paths, *removals)
            if p.exists()
        ]
        for source, to in moves + [(under(NEW, p), p) for p in paths]:
            move(source, to)
            moved.append((source, to))
        if package:
            install(INCOMING / package)
        if unit("UnitFileState") != "enabled":
            run("systemctl", "enable", UNIT)
        start()
        await_health(plan)
    except (Failure, OSError) as error:
        log = run("journalctl", "-q", "-n20", "-ocat", "-u", UNIT, began, check=False)
        try:
            run("systemctl", "stop", UNIT, check=False)
            for source, to in reversed(moved):
                move(to, source)
            if previous:
                install(previous)
            elif package:
                run("dpkg", "--remove" if was_configured else "--purge", "piwwbench")
            if was_active:
                start()
            delete(OLD)
            outcome = "The previous state is back."
        except (Failure, OSError) as second:
            outcome = f"Going back failed too, and the rest is in {OLD}: {second}."
        raise Failure(f"{outcome} The new one failed: {error}\n{log}") from error
    os.sync()
    (NEW / DIGESTS.name).write_text(json.dumps(plan["digests"]))
    move(NEW / DIGESTS.name, DIGESTS)
    # Recordings may be private. Only now is there sure to be a group to keep them for.
    for path in paths:
        if path.is_dir() and path != HOME / "engines":
            shutil.chown(path.parent, "piwwbench", "piwwbench")
            shutil.chown(path, group="piwwbench")
            path.chmod(0o750)


def deploy(plan: Plan) -> None:
    removals = [Path(path) for path in plan["removals"]]
    try:
        paths = stage(plan)
        validate(paths, removals)
    except (Failure, OSError) as error:
        raise Failure(f"Nothing was changed. Validation failed: {error}") from error
    # A fresh Pi may be updating itself: wait for that with the service still up.
    with open("/var/lib/dpkg/lock-frontend", "w") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)
        os.environ["DPKG_FRONTEND_LOCKED"] = "1"
        switch(plan, paths, removals)
    delete(INCOMING, OLD)


def main() -> None:
    plan = json.load(sys.stdin)
    WORK.chmod(0o711)
    delete(UNPACKED, NEW, OLD)
    try:
        deploy(plan)
    except (Failure, OSError) as error:
        key = plan["environment"].split("'")[1]
        sys.exit(str(error).replace(key, "(access key)") if key else str(error))
    finally:
        delete(UNPACKED, NEW)


if __name__ == "__main__":
    main()
