import json
import os
import shutil
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

from tests.evidence.made_up import NEW
from tests.repositories import GO_MOD, calling, write

MARKUP = "<img src=x onerror=alert(1)><script>alert(2)<"
QUIET = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"


@pytest.fixture(scope="module")
def browser():
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for argument in ["--headless", "--disable-sync", *QUIET.split(), *["--no-sandbox"] * as_root]:
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as session:
        yield session


@pytest.fixture
def open_report(browser, callpath, tmp_path):
    """Afterwards, checks that the page asked for nothing and that the console is empty."""
    page = tmp_path / "review.html"

    def show(*arguments, width=1200, scheme="light", scripts=True):
        assert callpath("report", *arguments, "-o", page).status == 0
        browser.get("about:blank")
        browser.get_log("performance")
        metrics = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": not scripts})
        browser.get(page.as_uri())
        return browser

    yield show
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    asked = {each["params"]["request"]["url"] for each in events if each["method"] == "Network.requestWillBeSent"}
    assert {url for url in asked if not url.startswith("data:")} == {page.as_uri()}
    assert browser.get_log("browser") == []


def shown(page):
    cells = page.find_elements("css selector", "#actions td:first-child")
    return [cell.text for cell in cells if cell.is_displayed()]


def open_all(page):
    page.execute_script("dispatchEvent(new Event('beforeprint'))")


def test_search_and_filters(open_report, releases):
    page = open_report(releases[1])
    assert shown(page) == sorted(NEW.actions)
    search = page.find_element("id", "search")
    for words, expected in (
        ("SETTINGS.queue", ["sqs:ReceiveMessage"]),
        ("health ec2", ["ec2:DescribeInstanceStatus"]),
        ("nothing", []),
    ):
        search.send_keys(Keys.CONTROL, "a", Keys.NULL, words)
        assert shown(page) == expected
    search.send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.BACKSPACE)
    Select(page.find_element("css selector", "[data-filter=effect]")).select_by_visible_text("crash")
    assert shown(page) == ["arc-zonal-shift:GetManagedResource", "ec2:DescribeSubnets"]
    Select(page.find_element("css selector", "[data-filter=need]")).select_by_visible_text("required")
    assert (shown(page), page.find_element("id", "count").text) == (["ec2:DescribeSubnets"], "1 of 7")


def test_the_keyboard_reaches_the_search_and_a_call_graph(open_report, releases):
    page = open_report(releases[1])
    webdriver.ActionChains(page).send_keys(
        Keys.TAB, Keys.ENTER, Keys.TAB, "health", *[Keys.TAB] * 4, Keys.ENTER
    ).perform()
    (graph,) = [each for each in page.find_elements("css selector", ".graph") if each.is_displayed()]
    assert graph.accessible_name == "Call paths to ec2:DescribeInstanceStatus from health.Controller"


def test_it_reads_without_javascript(open_report, releases):
    page = open_report(releases[1], scripts=False)
    assert not page.find_element("id", "search").is_displayed()
    assert shown(page) == sorted(NEW.actions)
    page.find_element("css selector", "#actions a.action").click()
    assert "when --shift is true" in page.find_element("css selector", "svg .gate").text


@pytest.mark.parametrize(("width", "scheme"), [(1200, "light"), (375, "dark")])
def test_the_real_example_fits_its_screen_and_its_boxes(open_report, width, scheme):
    example = max((Path(__file__).parents[2] / "examples" / "manifests").glob("karpenter-*.json"))
    page = open_report(example, width=width, scheme=scheme)
    open_all(page)
    assert page.execute_script("return document.documentElement.scrollWidth") <= width
    is_white = page.find_element("tag name", "body").value_of_css_property("background-color").count("255") == 3
    assert is_white == (scheme == "light")
    faults = page.execute_script("""
        const box = (node) => node.getBoundingClientRect();
        const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
        return [...document.querySelectorAll("svg g")].filter((g) =>
            box(g).width > box(g.firstChild).width + 1 ||
            [...g.parentNode.querySelectorAll("g")].some((other) => other !== g && meet(box(g), box(other)))
        ).map((g) => g.textContent)""")
    assert faults == []


def test_markup_in_source_file_names_and_values_is_text(open_report, tmp_path):
    source = calling("DescribeVpcs", function="list").replace('"context"', '"context"\n\t"flag"')
    source += f'\nfunc main() {{\n\ton := flag.String("{MARKUP}flag", "{MARKUP}default", "")\n\tflag.Parse()\n'
    source += f'\tif *on == "{MARKUP}value" {{ // {MARKUP}comment\n\t\tlist()\n\t}}\n}}\n'
    write(tmp_path / "app", {"go.mod": GO_MOD, f"{MARKUP}file.go": source})
    page = open_report(tmp_path / "app")
    open_all(page)
    text = page.find_element("tag name", "body").text
    assert [part for part in ("flag", "default", "value", "comment", "file") if MARKUP + part not in text] == []
    assert len(page.find_elements("css selector", "img, script")) == 1


def test_markup_in_helm_values_is_text(open_report, tmp_path):
    example = max((Path(__file__).parents[2] / "examples" / "manifests").glob("karpenter-*.json"))
    values = tmp_path / "values.yaml"
    # Text between < and > would be taken for a placeholder.
    markup = '"&amp;<img src=x onerror=alert(1) '
    values.write_text(json.dumps({"settings": {f"{markup}key": 1, "interruptionQueue": f"{markup}queue"}}))
    statement = {"Effect": "Allow", "Action": "sqs:*", "Resource": "arn:aws:sqs:*:*:other"}
    (tmp_path / "policy.json").write_text(json.dumps({"Version": "2012-10-17", "Statement": [statement]}))
    page = open_report(example, "-c", values, "--policy", tmp_path / "policy.json")
    assert f"{markup}key" in page.find_element("id", "basis").text
    assert f"{markup}queue" in page.find_element("id", "policy").text
    assert len(page.find_elements("css selector", "img, script")) == 1
