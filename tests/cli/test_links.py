"""The manual hangs together: its links resolve, and the README lists every page."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
README = ROOT / "README.md"
PAGES = [README, *sorted(ROOT.glob("docs/**/*.md"))]


def prose(page: Path) -> str:
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def links(page: Path) -> list[tuple[Path, str]]:
    """The file and the anchor of each link that stays within the project."""
    targets = [target.partition("#") for target in re.findall(r"\]\(([^):]+)\)", prose(page))]
    return [((page.parent / path).resolve() if path else page, anchor) for path, _, anchor in targets]


def anchors(page: Path) -> list[str]:
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


class Links(unittest.TestCase):
    def test_every_link_leads_to_a_file_and_its_heading(self) -> None:
        for page in PAGES:
            for target, anchor in links(page):
                with self.subTest(page=page.name, link=f"{target.name}#{anchor}"):
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))

    def test_the_readme_lists_every_page(self) -> None:
        listed = {target for target, _ in links(README)}
        self.assertEqual([page.name for page in ROOT.glob("docs/*.md") if page not in listed], [])

    def test_every_source_path_in_the_architecture_exists(self) -> None:
        paths = re.findall(r"`((?:models|workloads|analysis|sim|tests)/[^`]+)`", prose(ROOT / "docs/architecture.md"))
        self.assertTrue(paths)
        self.assertEqual([path for path in paths if not any(ROOT.glob(path))], [])
