#!/usr/bin/env python3
"""Write the man page from the program's own --help, so that the two cannot drift apart.

Usage: man_page.py PROGRAM MANUAL_FOLDER OUTPUT
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

INDENT = "  "


def answer(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def escaped(text: str) -> str:
    """Text that roff shows as typed, so that it can be pasted into a shell."""
    spellings = {"\\": r"\e", "-": r"\-", "'": r"\(aq", "`": r"\(ga", "^": r"\(ha", "~": r"\(ti", "…": "..."}
    return r"\&" + "".join(spellings.get(character, character) for character in text)


def paragraphs(help_text: str) -> Iterator[tuple[str, list[str]]]:
    """Each paragraph's title, which prose lacks, and its lines."""
    for paragraph in help_text.strip().split("\n\n"):
        lines = paragraph.strip("\n").splitlines()
        yield (lines[0][:-1], lines[1:]) if lines[0].endswith(":") else ("", lines)


def verbatim(lines: list[str]) -> list[str]:
    return [".PP", ".nf", *(escaped(line.removeprefix(INDENT)) for line in lines), ".fi"]


def terms(lines: list[str]) -> Iterator[list[str]]:
    return (re.split(r"\s{2,}", line.strip(), maxsplit=1) for line in lines)


def command_section(program: str, command: str) -> Iterator[str]:
    for title, lines in paragraphs(answer(program, command, "--help")):
        if title == "Usage":
            yield ".SS " + escaped(lines[0].strip())
        elif title == "Application Options":
            for option, meaning in terms(lines):
                yield from (".TP", ".B " + escaped(option), escaped(meaning))
        elif not title:
            yield from (".PP", *(escaped(line) for line in lines))
        elif title != "Help Options":
            yield from (".PP", escaped(title + ":"), ".RS 4", *verbatim(lines), ".RE")


def page(program: str, manual: str) -> Iterator[str]:
    overview = answer(program, "--help")
    parts = dict(paragraphs(overview))
    commands = [line.split(maxsplit=1) for line in parts["Commands"]]
    yield f'.TH QWHATIF 1 "" "{answer(program, "--version").strip()}" "User Commands"'
    yield from (".SH NAME", r"qwhatif \- simulate a Slurm cluster")
    yield from (".SH SYNOPSIS", ".B qwhatif", r"\fICOMMAND\fR [\fIOPTION\fR...]", ".br", r".B qwhatif \-\-version")
    yield from (".SH DESCRIPTION", escaped(overview.splitlines()[0]))
    yield "Results go to standard output; progress, warnings and errors go to standard error."
    for command, summary in commands:
        yield from (".TP 10", ".B " + command, escaped(summary))
    yield from (".SH EXAMPLES", *verbatim(parts["Examples"]), ".SH COMMANDS")
    for command, _ in commands:
        yield from command_section(program, command)
    yield from (".SH MPI", ".B " + escaped("mpirun -n N qwhatif-mpi sweep"), "takes the options of", ".B qwhatif sweep")
    yield "and writes the same file."
    yield from (".SH EXIT STATUS", "0 when done, 1 for bad input or a failed check, and 2 for bad usage.")
    yield from (".SH SEE ALSO", "The manual, the lessons and the examples are in", ".IR " + escaped(manual) + " .")


def main(program: str, manual: str, output: str) -> None:
    Path(output).write_text("\n".join([*page(str(Path(program).resolve()), manual), ""]), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
