"""Times whole processes."""

from __future__ import annotations

import json
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

Command = Sequence[str | Path]

# Other work on the machine only ever adds time, as does a virtual machine's first use of its memory. So all but the
# longest cases are repeated, and their least time is kept.
ENOUGH_SECONDS = 20.0
MOST_REPEATS = 7


class Failed(Exception):
    """A command did not do its work, so it has no time."""


@dataclass(frozen=True)
class Measurement:
    cpu_seconds: float
    wall_seconds: float
    peak_bytes: int
    messages: str
    jobs: int = 0
    phases: dict[str, float] = field(default_factory=dict)

    @property
    def jobs_per_second(self) -> float:
        return self.jobs / self.cpu_seconds


def run(command: Command, output: Path) -> Measurement:
    """Runs a command once, with its standard output going to a file."""
    with output.open("wb") as out, tempfile.TemporaryFile("w+") as err:
        started = time.monotonic()
        try:
            process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=out, stderr=err)
        except OSError as error:
            raise Failed(str(error)) from error
        _, status, usage = os.wait4(process.pid, 0)
        wall_seconds = time.monotonic() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        err.seek(0)
        messages = err.read()
    if process.returncode != 0:
        raise Failed(f"exit status {process.returncode}: {messages.strip()[-500:]}")
    return Measurement(usage.ru_utime + usage.ru_stime, wall_seconds, usage.ru_maxrss * 1024, messages)


def fastest(once: Callable[[], Measurement]) -> Measurement:
    tries = [once()]
    while len(tries) < MOST_REPEATS and sum(each.cpu_seconds for each in tries) < ENOUGH_SECONDS:
        tries.append(once())
    return min(tries, key=lambda each: each.cpu_seconds)


def run_qwhatif(command: Command, output: Path) -> Measurement:
    """Runs a subcommand that has --json, and takes the count of jobs from it and any phases from --timings."""
    measured = run([*command, "--json"], output)
    counts = json.loads(output.read_text())["jobs"]
    phases = re.findall(r"(read|simulate|write) ([0-9.]+) s", measured.messages)
    return replace(
        measured,
        jobs=counts["read"] - counts["skipped"],
        phases={name: float(seconds) for name, seconds in phases},
    )
