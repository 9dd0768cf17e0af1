"""The report in a real browser."""

import json
import os
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path
from xml.etree import ElementTree

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webelement import WebElement

PROGRAM = os.environ["QWHATIF"]
NAMES = ["<img src=x onerror=alert(1)>", "</script><!--", "=1+1"]
SITE = """ClusterName=<b>lab
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
NodeName=n[1-2] CPUs=4
PartitionName=owner Nodes=ALL PriorityTier=2 PreemptMode=OFF Default=YES
PartitionName=scavenger Nodes=ALL PriorityTier=1
"""
JOBS = f"""0 60m '{NAMES[1]}' -n 4 -t 60 -J '{NAMES[0]}' -A '{NAMES[2]}'
0 90m guest -n 4 -t 90 -p scavenger
20m 30m u3 -n 8 -t 30 -J '{NAMES[1]}'
30m 10m u4 -n 4 -t 10
"""


def start_browser(folder: Path) -> webdriver.Chrome:
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not chromium or not driver:
        raise unittest.SkipTest("chromium and chromedriver are not on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
    for flag in [*flags.split(), "disable-sync", "disable-dev-shm-usage", f"user-data-dir={folder / 'profile'}"]:
        options.add_argument(f"--{flag}")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium does not start as root without it
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    return webdriver.Chrome(service=Service(driver), options=options)


class Report(unittest.TestCase):
    folder: Path
    browser: webdriver.Chrome

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.folder, ignore_errors=True)
        (cls.folder / "slurm.conf").write_text(SITE)
        (cls.folder / "small.jobs").write_text(JOBS)
        (cls.folder / "long.jobs").write_text("".join(f"{10 * i} 25 u -n {1 + i % 2} -t 1\n" for i in range(80_000)))
        for arguments in (
            "--cluster slurm.conf --trace small.jobs --report small.html",
            "--procs 6 --trace long.jobs --report long.html",
        ):
            subprocess.run([PROGRAM, "run", *arguments.split()], cwd=cls.folder, check=True, capture_output=True)
        cls.browser = start_browser(cls.folder)
        cls.addClassCleanup(cls.browser.quit)

    def open(self, name: str, width: int = 1100) -> None:
        metrics = {"width": width, "height": 1600, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        self.browser.get((self.folder / name).as_uri())

    def tearDown(self) -> None:
        """Whatever a test did, the page logged nothing and fetched nothing."""
        self.assertEqual(self.browser.get_log("browser"), [])
        events = [json.loads(entry["message"])["message"] for entry in self.browser.get_log("performance")]
        requests = [event["params"] for event in events if event["method"] == "Network.requestWillBeSent"]
        fetched = {each["request"]["url"] for each in requests if each["documentURL"].startswith("file:")}
        self.assertEqual(fetched - {"data:,"}, {self.browser.current_url})

    def find(self, selector: str) -> WebElement:
        self.browser.execute_async_script("requestAnimationFrame(arguments[0])")
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def job_box(self, job: int) -> dict[str, float]:
        block = self.find(f'#gantt [data-job="{job}"]')
        return {name: float(block.get_dom_attribute(name)) for name in ("x", "width", "height")}

    def hover(self, selector: str) -> str:
        ActionChains(self.browser, duration=0).move_to_element(self.find(selector)).perform()
        return str(self.find("#gantt-tip").text)

    def test_the_schedule_zooms_pans_and_comes_back(self) -> None:
        self.open("small.html")
        whole = self.job_box(3)
        self.find("#gantt-zoom-in").click()
        zoomed = self.job_box(3)
        self.assertAlmostEqual(zoomed["width"], 2 * whole["width"], delta=1)
        ActionChains(self.browser, duration=0).drag_and_drop_by_offset(self.find("#gantt svg"), 40, 0).perform()
        self.assertAlmostEqual(self.job_box(3)["x"], zoomed["x"] + 40, delta=1)
        self.find("#gantt-reset").click()
        self.assertEqual(self.job_box(3), whole)
        wheel = ScrollOrigin.from_element(self.find('#gantt [data-job="3"]'))
        ActionChains(self.browser).scroll_from_origin(wheel, 0, -120).perform()
        self.assertGreater(self.job_box(3)["width"], whole["width"])

    def test_hovering_tells_of_a_job_and_names_stay_text(self) -> None:
        self.open("small.html")
        tip = self.hover('#gantt [data-job="1"]')
        for part in (f"Job 1: {NAMES[0]}", f"user {NAMES[1]}", f"account {NAMES[2]}", "4 cores on 1 node"):
            self.assertIn(part, tip)
        self.assertIn("PREEMPTED by job 4", self.hover('#gantt [data-job="2"]'))
        self.find("#gantt-color").send_keys("Colour by user")
        self.assertIn(NAMES[1], self.find("#gantt svg").text)
        self.assertEqual(self.browser.find_elements(By.CSS_SELECTOR, "img, b"), [])

    def test_the_player_steps_forward_and_back(self) -> None:
        self.open("small.html")
        seen = []
        while "its start is planned" not in self.find("#player-sentences").text:
            seen.append(self.find("#player").text)
            self.assertTrue(self.find("#player-forward").is_enabled())
            self.find("#player-forward").click()
        self.assertRegex(self.find("#player-queue tbody").text, r"^3 u3 8 30 min Resources 1:\d\d")
        self.assertIn("job 3 planned", self.find("#gantt svg").text)
        self.assertEqual(self.browser.find_elements(By.CSS_SELECTOR, '#gantt [data-job="3"]'), [])
        for earlier in reversed(seen):
            self.find("#player-back").click()
            self.assertEqual(self.find("#player").text, earlier)
        self.assertGreater(self.job_box(3)["width"], 0)

    def test_a_long_run_is_aggregated_says_so_and_keeps_a_stretch_of_jobs(self) -> None:
        self.open("long.html")
        self.assertIn("Aggregated", self.find("#gantt svg").text)
        self.assertIn("of these cores in use", self.hover("#gantt svg"))
        self.find("#gantt-detail").click()
        self.assertNotIn("Aggregated", self.find("#gantt svg").text)

    def test_on_a_phone_nothing_overflows_and_chart_text_keeps_its_size(self) -> None:
        self.open("small.html", width=390)
        self.assertLessEqual(self.browser.execute_script("return document.documentElement.scrollWidth"), 390)
        scales = self.browser.execute_script(
            "return [...document.querySelectorAll('svg')].filter((svg) => svg.clientWidth)"
            ".map((svg) => svg.clientWidth / svg.viewBox.baseVal.width)"
        )
        self.assertGreater(len(scales), 5)
        self.assertGreater(min(scales), 0.95)

    def test_the_schedule_is_saved_as_a_drawing_that_stands_alone(self) -> None:
        self.open("small.html")
        downloads = {"behavior": "allow", "downloadPath": str(self.folder)}
        self.browser.execute_cdp_cmd("Page.setDownloadBehavior", downloads)
        self.find("#gantt button.save").click()
        saved = self.folder / "jobs-on-nodes-over-time.svg"
        deadline = time.monotonic() + 20
        while not saved.exists() and time.monotonic() < deadline:
            time.sleep(0.05)
        drawing = ElementTree.parse(saved).getroot()
        self.assertEqual(drawing.tag, "{http://www.w3.org/2000/svg}svg")
        self.assertIn("preempted", list(drawing.itertext()))
