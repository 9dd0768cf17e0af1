"""What `meson install` puts in place works from there."""

import os
import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["QWHATIF"]).parent
TRACE = "; MaxProcs: 4\n" + "".join(f"{n} 0 -1 100 4 -1 -1 4 100 -1 1 1 1 -1 -1 -1 -1 -1\n" for n in (1, 2))


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
        cls.root = cls.folder / "root"
        # `ninja uninstall` goes by the log of the last install, which must not become this one.
        log = BUILD / "meson-logs/install-log.txt"
        if log.exists():
            cls.addClassCleanup(log.with_suffix(".kept").replace, log)
            log.replace(log.with_suffix(".kept"))
        cls.output("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", cls.root)
        cls.program = cls.find("bin/qwhatif")
        (cls.folder / "trace.swf").write_text(TRACE)

    @classmethod
    def output(cls, *command, **variables):
        done = subprocess.run(command, cwd=cls.folder, env=os.environ | variables, capture_output=True, text=True)
        assert done.returncode == 0, f"{command}: {done.stderr}"
        return done.stdout

    @classmethod
    def find(cls, name):
        (path,) = cls.root.rglob(name)
        return path

    def commands(self):
        source = (Path(__file__).parents[2] / "sim/cli/commands.def").read_text()
        return re.findall(r"^COMMAND\((\w+)", source, re.M)

    def options_of(self, command):
        return re.findall(r"^  (?:-., )?(--[\w-]+)", self.output(self.program, command, "--help"), re.M)

    def completions(self, *words):
        script = 'source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); '
        script += '_qwhatif "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"'
        return self.output("bash", "-c", script, "-", self.find("completions/qwhatif"), self.program, *words).split()

    def test_the_program_runs_a_lesson(self):
        summary = self.output(self.program, "run", "--procs", "8", "--trace", self.find("lessons/backfill.jobs"))
        self.assertIn("0 never started", summary)

    def test_the_examples_build_with_pkg_config_alone(self):
        package = self.find("qwhatif.pc").parent
        where = {"PKG_CONFIG_LIBDIR": str(package), "PKG_CONFIG_SYSROOT_DIR": str(self.root)}
        flags = shlex.split(self.output("pkg-config", "--cflags", "--libs", "qwhatif", **where))
        self.output("cc", self.find("examples/compare_policies.c"), *flags, "-o", "example")
        printed = self.output("./example", "trace.swf", "last.h5", LD_LIBRARY_PATH=str(package.parent))
        self.assertEqual(printed.count("mean wait 50.0 s"), 4)

        self.output("cc", "-shared", "-fPIC", self.find("examples/easy_plugin.c"), *flags, "-o", "easy.so")
        self.assertIn("2 started", self.output(self.program, "run", "--trace", "trace.swf", "--policy", "./easy.so"))

    def test_the_man_page_has_every_option_under_its_command(self):
        page = self.find("man1/qwhatif.1").read_text().replace(r"\-", "-").replace(r"\&", "")
        sections = {section.split()[0]: section for section in page.split(".SS qwhatif ")[1:]}
        self.assertEqual(list(sections), self.commands())
        for command, section in sections.items():
            described = re.findall(r"^\.B (?:-., )?(--[\w-]+)", section, re.M)
            self.assertEqual(["--help", *described], self.options_of(command))

    def test_completion_offers_what_the_program_takes(self):
        self.assertEqual(self.completions(""), [*self.commands(), "--help", "--version"])
        self.assertEqual(self.completions("run", "-"), self.options_of("run"))
        self.assertEqual(self.completions("run", "--cluster", "=", "camp"), ["campus"])
        self.assertEqual(self.completions("run", "--trace", ""), [])
        for words in (["run", "--policy"], ["run", "--cluster"], ["export", "run.h5", "--format"]):
            refusal = subprocess.run([self.program, *words, "?"], capture_output=True, text=True).stderr
            listed = re.search(r"(?:one of|presets are|write) (.*?)(?:, not .*)?$", refusal)[1]
            self.assertEqual(self.completions(*words, ""), re.split(", | or ", listed))
