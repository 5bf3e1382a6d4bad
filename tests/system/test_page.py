"""The page and the HTML reports, in Chromium. Set SCREENSHOTS to a folder to keep pictures of them."""

import os

import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.routes import EXAMPLES
from tests.helpers import output_of

pytestmark = pytest.mark.system
expect.set_options(timeout=60_000)
MARKUP = "<img src=x onerror=alert(1)>"
NAMES = [MARKUP, "通义千问二点五七十二亿参数指令微调版本", "an-organisation/" + "very_long_model_name_" * 6]
TWO_METRICS = "system,item,accuracy,f1\n" + "".join(
    f"{system},{item},{int(item % 10 < right)},0.{item % 7}\n"
    for system, right in (("old", 4), ("new", 8))
    for item in range(40)
)


@pytest.fixture(params=[1000, 360], ids=["desktop", "phone"])
def page(request, browser, service):
    faults = []
    with browser.new_context(viewport={"width": request.param, "height": 800}) as context:
        opened = context.new_page()
        opened.on("pageerror", faults.append)
        opened.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        opened.on("request", lambda sent: sent.url.startswith((service.url, "data:")) or faults.append(sent.url))
        opened.goto(service.url)
        yield opened
        if folder := os.environ.get("SCREENSHOTS"):
            opened.screenshot(path=f"{folder}/{request.node.name}.png", full_page=True)
        assert opened.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert not faults


def lead(page):
    return page.frame_locator("#report").locator(".lead")


def upload(page, text):
    page.set_input_files("#files", {"name": "results.csv", "mimeType": "text/csv", "buffer": text.encode()})


def test_an_example_shows_its_report_and_a_curl_command_that_gives_the_same(page):
    page.click("#example-pair")
    expect(lead(page)).to_contain_text("Improved")
    command = page.inner_text("#results .curl pre")
    assert output_of("sh", "-c", command) == page.get_attribute("#report", "srcdoc")


def test_the_leaderboard_example(page):
    page.click("#example-board")
    expect(page.frame_locator("#report").locator("table.drawn tbody tr")).to_have_count(6)


def test_a_dropped_file_that_is_ambiguous_offers_its_choices(page, tmp_path):
    script = """text => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "results.csv"));
        document.getElementById("drop").dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
    }"""
    page.evaluate(script, TWO_METRICS)
    expect(page.locator("#choices button")).to_have_text(["accuracy", "f1"])
    page.click("#choices >> text=accuracy")
    expect(lead(page)).to_contain_text("Improved")
    (tmp_path / "results.csv").write_text(TWO_METRICS)
    command = page.inner_text("#results .curl pre")
    assert output_of("sh", "-c", command, cwd=tmp_path) == page.get_attribute("#report", "srcdoc")


def test_a_table_of_runs_asks_for_direction_and_baseline(page):
    upload(page, EXAMPLES["judge_files"]["files"][0])
    page.select_option("#reading [name=kind]", "runs")
    page.click("#choices >> text=lower")
    page.click("#choices >> text=old")
    expect(lead(page)).to_contain_text("Improved")
    expect(page.frame_locator("#report").locator("line.seed")).to_have_count(3)


def test_the_planner_draws_its_curve(page):
    page.select_option("#plan [name=design]", "means")
    page.fill("#plan [name=spread]", "0.1")
    page.click("#plan button")
    # R: power.t.test(delta = 0.5, power = 0.8, type = "paired") gives n = 33.4.
    expect(page.locator("#planner .status")).to_contain_text("34 pairs")
    expect(page.locator("#curve line.curve")).to_have_count(19)
    page.fill("#plan [name=power]", "80")
    page.press("#plan [name=power]", "Enter")
    expect(page.locator("#planner .status.problem")).to_contain_text("power")


@pytest.mark.parametrize("count", [2, 59])
def test_a_report_keeps_awkward_names_whole_and_as_text(page, client, count):
    rng = np.random.default_rng(0)
    names = [*NAMES, *(f"model {index}" for index in range(56))][:count]
    systems = [{"name": name, "scores": (rng.random(300) < rng.uniform(0.3, 0.9)).tolist()} for name in names]
    route, request = "leaderboards", {"systems": systems}
    if count == 2:
        route, request = "comparisons", dict(zip(("baseline", "candidate"), systems, strict=True))
    page.goto("about:blank")
    page.emulate_media(forced_colors="active" if count == 2 else "none")
    page.set_content(client.post(f"/v1/{route}", json=request, headers={"Accept": "text/html"}).text)
    text = page.inner_text("body")
    assert all(name in text for name in names)
    assert page.locator("img, script").count() == 0
    assert min(page.locator("svg").evaluate_all("all => all.map(svg => svg.clientWidth)")) > 150
