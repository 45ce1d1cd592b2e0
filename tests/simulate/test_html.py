"""-o html, as headless Chromium shows it. KOORD_SCREENSHOTS names a directory that is to get pictures."""
import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from manifests import ZONE
from simulate.objects import node, pod, workload

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.needs("chromium")

# The report may run no script, so a page beside it looks into it.
PROBE = """<iframe src="report.html" width=1280 height=900></iframe><script>
onload = () => {
  const page = frames[0].document, all = selector => [...page.querySelectorAll(selector)];
  const colours = () => all(".nodes b").map(cell => frames[0].getComputedStyle(cell).backgroundColor);
  const facts = {text: page.body.textContent, colours: colours(), foreign: all("script, img, a, [onload]").length,
    zones: all(".zones h3").map(heading => heading.textContent), bars: all(".bar").length,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    height: page.querySelector(".maps").offsetHeight, open: all("details[open] summary").map(each => each.textContent),
    cut: all(".few b").filter(box => box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight).length,
    first: page.querySelector("h2").textContent};
  all(".maps label")[1].click();
  facts.switched = colours();
  document.body.textContent = JSON.stringify(facts);
}</script>"""


@pytest.fixture
def shown(koordctl, tmp_path, request):
    def chromium(*arguments):
        return subprocess.run(
            [CHROMIUM, "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
             "--allow-file-access-from-files", f"--user-data-dir={tmp_path / 'profile'}", *arguments],
            capture_output=True, text=True, check=True, timeout=240).stdout

    def show(*arguments):
        koordctl("simulate", *arguments, "-o", "html", "--output-file", tmp_path / "report.html", exit_code=(0, 1))
        (tmp_path / "probe.html").write_text(PROBE)
        if directory := os.environ.get("KOORD_SCREENSHOTS"):
            chromium(f"--screenshot={Path(directory) / request.node.name}.png", "--window-size=1280,1700",
                     (tmp_path / "report.html").as_uri())
        body = re.search("<body>(.*)</body>", chromium("--dump-dom", (tmp_path / "probe.html").as_uri()), re.DOTALL)
        return json.loads(html.unescape(body[1]))
    return show


def test_the_example(koordctl, shown):
    facts = shown("-f", koordctl.project / "examples/shop")
    assert facts["zones"] == ["zone-a 3 nodes", "zone-b 2 nodes", "zone-c 2 nodes"]
    assert len(set(facts["colours"])) > 1 and facts["switched"] != facts["colours"]
    assert "shop/reindex-0" in facts["text"] and "more cpu" in facts["text"]
    assert facts["bars"] > 0 and facts["overflow"] == 0


def test_a_diff_shows_both_clusters(koordctl, shown):
    examples = koordctl.project / "examples"
    facts = shown("diff", "-f", examples / "shop", "--against", examples / "diff/pack.yaml")
    assert len(facts["colours"]) == 14 and "NodeResourcesFit" in facts["text"]


def test_5000_nodes_fit_on_a_screen_or_two(saved, shown):
    nodes = [node(f"node-{i:04}", cpu=str(2 << i % 3), labels={ZONE: "abc"[i // 1700]}) for i in range(5000)]
    facts = shown("-f", saved(nodes + [workload("Deployment", "web", 6000, cpu="1500m"), pod("huge", cpu="99")]))
    assert len(facts["colours"]) == 5000 and facts["height"] < 1800 and facts["overflow"] == 0


def test_failures_are_open_and_long_names_are_whole(saved, shown):
    nodes = [node(f"gke-production-europe-west1-general-pool-8f3a21c4-{end}") for end in ("x7k2", "x7k3")]
    facts = shown("-f", saved(nodes + [pod("fits"), pod("large", cpu="9"), pod("larger", memory="99Gi")]))
    assert facts["first"] == "Not placed" and facts["cut"] == 0
    assert {"default/large is not placed", "default/larger is not placed"} <= set(facts["open"])


def test_names_stay_text(saved, shown):
    nasty = "\"'><img src=x onload=alert(1)><script>alert(2)<"
    objects = [node("a", labels={ZONE: nasty}), node("b"), pod(nasty), pod(nasty + "2", cpu="9")]
    objects[0]["metadata"]["name"] = nasty
    for obj in objects:
        obj["metadata"]["uid"] = "1"
    facts = shown("-f", saved(objects))
    assert facts["foreign"] == 0 and facts["text"].count(nasty) >= 4
