"""Opens the page of `yoke report` in headless Chromium, and measures what is drawn.

python3 check_page.py YOKE
"""

import html
import json
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

YOKE = str(Path(sys.argv.pop(1)).resolve())
CHROMIUM = shutil.which("chromium")
HOSTILE = "</title></svg><img src=x onerror=alert(1)>'\"&é"
PROBE = """<script>
for (const part of document.querySelectorAll("details")) part.open = true;
const box = (node) => node.getBoundingClientRect();
const all = (node, query) => [...node.querySelectorAll(query)];
const outside = (a, b) =>
  a.left < b.left - 1 || a.right > b.right + 1 || a.top < b.top - 1 || a.bottom > b.bottom + 1;
const found = {
  text: document.body.innerText,
  foreign: all(document, "img, link, iframe, script, [src], [href]").length - 1,
  scrolls: document.documentElement.scrollWidth > innerWidth,
  charts: all(document, "svg").map((chart) => ({
    name: chart.ariaLabel,
    clipped: all(chart, "text, rect, circle").filter((n) => outside(box(n), box(chart))).length,
    bars: all(chart, "rect").map((bar) => [bar.textContent, box(bar).width]),
    points: all(chart, ".point").length,
  })),
};
document.body.innerHTML = "<pre></pre>";
document.querySelector("pre").textContent = JSON.stringify(found);
</script>"""


@unittest.skipUnless(CHROMIUM, "there is no Chromium")
class Page(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def yoke(self, line):
        subprocess.run([YOKE, *line.split(), "--quiet"], check=True, cwd=self.folder)

    def look(self, files, width):
        self.yoke(f"report {files}")
        page = self.folder / "report.html"
        page.write_text(page.read_text() + PROBE)
        # The page is our own, and the sandbox cannot start as root.
        options = ["--headless", "--no-sandbox", "--disable-background-networking", "--dump-dom"]
        options += [f"--user-data-dir={self.folder}/profile", f"--window-size={width},900"]
        done = subprocess.run(
            [CHROMIUM, *options, page.as_uri()], capture_output=True, text=True, timeout=120
        )
        found = json.loads(html.unescape(re.search("<pre>(.*)</pre>", done.stdout)[1]))
        self.assertEqual(found["foreign"], 0)
        self.assertFalse(found["scrolls"])
        self.assertEqual([chart["name"] for chart in found["charts"] if chart["clipped"]], [])
        return found

    def test_a_comparison_has_every_chart(self):
        job = "nbody --bodies 512 --steps 9 --gpus 0 --cpu-teams 2"
        self.yoke(f"compare {job} --schedulers cpu,adaptive --sweep=3 --repeat 2 --output c.json")
        found = self.look("c.json", 1000)
        self.assertEqual(len(found["charts"]), 2 + 2 * 3)
        self.assertGreaterEqual(found["charts"][1]["points"], 3)
        self.assertIn("The answers agree.", found["text"])
        self.assertIn("limited this run", found["text"])

    def test_bars_are_in_proportion_and_names_stay_text(self):
        split = "--gpus 0 --cpu-teams 2 --split cpu0=0.25,cpu1=0.75"
        self.yoke(f"stencil --size 48 --steps 5 {split} --report r.json")
        text = (self.folder / "r.json").read_text()
        for name in "heat_step_double", "stencil", "static":
            text = text.replace(f'"{name}"', json.dumps(HOSTILE))
        (self.folder / "r.json").write_text(text)
        found = self.look("r.json r.json", 500)
        self.assertIn(f"{HOSTILE} under {HOSTILE}", found["text"])
        widths = dict(found["charts"][1]["bars"])
        self.assertAlmostEqual(widths["cpu1: 75.0%"] / widths["cpu0: 25.0%"], 3, 1)
        self.assertTrue(any(HOSTILE in name for name, _ in found["charts"][3]["bars"]))


if __name__ == "__main__":
    unittest.main()
