"""Every command in a page's console blocks is run, and must print what the page shows.

A command begins with "$ " and goes on past a backslash. In its output, a line "..." stands for any number of lines.
"""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ["QWHATIF"]).resolve()
LESSONS = ROOT / "docs/lessons"
TRACES = ROOT.parent / "shared/traces"
PAGES = [ROOT / "README.md", *(page for page in sorted(ROOT.glob("docs/**/*.md")) if "```console" in page.read_text())]


def transcript(page: Path) -> list[tuple[str, str]]:
    """Each command with its stated output."""
    blocks = re.findall(r"^```console\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    step = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
    return [(command, output) for block in blocks for command, output in step.findall(block)]


def is_shown(stated: str, printed: str) -> bool:
    def lines(text: str) -> list[str]:
        return [line.rstrip() for line in text.rstrip().splitlines()]

    pattern = "".join(r"(?:.*\n)*?" if line.strip() == "..." else re.escape(line) + "\n" for line in lines(stated))
    return re.fullmatch(pattern, "".join(line + "\n" for line in lines(printed))) is not None


def make_desk(scratch: Path) -> Path:
    """A folder with the lessons' files, the program and the manual as in a checkout, and the outside traces."""
    desk = scratch / "desk"
    shutil.copytree(LESSONS, desk)
    (desk / "build").symlink_to(PROGRAM.parent)
    (desk / "docs").symlink_to(ROOT / "docs")
    (desk / "traces").symlink_to(TRACES)
    return desk


class Transcripts(unittest.TestCase):
    def check(self, page: Path, desk: Path) -> None:
        steps = transcript(page)
        self.assertTrue(steps, "the page has no console block")
        for command, stated in steps:
            if " traces/" in command and not TRACES.exists():
                self.skipTest(f"the rest of {page.name} needs ../shared")
            done = subprocess.run(
                ["bash", "-c", command],
                cwd=desk,
                env={**os.environ, "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"},
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                check=False,
            )
            self.assertEqual(done.returncode, 0, f"$ {command}\n{done.stdout}")
            self.assertTrue(is_shown(stated, done.stdout), f"$ {command}\n{done.stdout}\nis not\n{stated}")

    def test_commands_print_what_the_pages_show(self) -> None:
        self.assertLessEqual(set(LESSONS.glob("*.md")), set(PAGES), "every lesson has commands")
        for page in PAGES:
            with self.subTest(page.name), tempfile.TemporaryDirectory() as scratch:
                self.check(page, make_desk(Path(scratch)))

    def test_only_an_ellipsis_lets_a_line_go_unstated(self) -> None:
        self.assertTrue(is_shown("a\n...\nd\n", "a\nb\nc\nd\n"))
        for stated in ("a\nd\n", "a\n...\ne\n", "...\nc\n", ""):
            self.assertFalse(is_shown(stated, "a\nb\nc\nd\n"), stated)
