"""The three kinds of report, with the contact sheet in a real browser."""

import csv
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

from harness import binary_stl, box, farframe, obj, wait_until
from library import CUBE, report, write

FORMULA, MARKUP = '=SUM(1,"2").stl', "<!--<script><img src=x onerror=alert(1)>#?.stl"
BRICK = binary_stl(box((1, 2, 3)))


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    files = {FORMULA: BRICK, MARKUP: CUBE, "bad.stl": "", "bare.obj": obj(box(), "mtllib lost.mtl\nusemtl a")}
    write(folder, files | {f"cad/{number}.3dm": "" for number in range(2000)})
    flags = [word for ending in ("jsonl", "csv", "html") for word in ("--report", f"told/r.{ending}")]
    for _ in range(2):
        farframe("thumbnails", *files, "cad", "-o", "out", "--size", 32, *flags, cwd=folder, status=1)
    return folder / "told"


def test_json_lines_keep_the_facts_of_unchanged_files(reports):
    brick, _, bad, bare, rhino = report(reports / "r.jsonl")[:5]
    assert brick.pop("milliseconds") > 0
    assert brick == {"file": FORMULA, "status": "unchanged", "triangles": 12, "size": len(BRICK), "unit": None,
                     "dimensions": [1, 2, 3], "pictures": [f"../out/{FORMULA}.png"], "warnings": [], "code": None,
                     "error": None}
    assert (bad["status"], bad["code"], bad["pictures"]) == ("failed", "empty_model", [])
    assert "lost.mtl" in bare["warnings"][0]["detail"] and rhino["status"] == "unsupported"


def test_names_stay_text_in_a_spreadsheet(reports):
    with (reports / "r.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 2004 and [row["file"] for row in rows[:2]] == ["'" + FORMULA, MARKUP]
    assert (rows[0]["triangles"], rows[0]["dimensions"], rows[2]["error"]) == ("12", "1 x 2 x 3", "the file is empty")


def test_the_sheet(reports):
    options = webdriver.ChromeOptions()
    for flag in ("--headless=new", "--no-sandbox", "--disable-dev-shm-usage", "--window-size=1200,800"):
        options.add_argument(flag)
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as browser:
        def every(selector, value="textContent"):
            return browser.execute_script(f"return [...document.querySelectorAll('{selector}')].map(e => e.{value})")

        browser.get((reports / "r.html").as_uri())
        assert every(".name")[:2] == [FORMULA, MARKUP] and len(every(".card")) < 200
        wait_until(lambda: all(every(".card img", "complete")))
        assert every(".card img", "naturalWidth") == [32] * 3
        browser.execute_script("scrollTo(0, document.body.scrollHeight)")
        wait_until(lambda: every(".name")[-1] == "999.3dm")
        browser.find_element("id", "show-failed").click()
        wait_until(lambda: every(".name") == ["bad.stl"])
        browser.find_element("id", "show-all").click()
        browser.find_element("id", "search").send_keys("LOST.mtl")
        wait_until(lambda: every(".name") == ["bare.obj"])
        browser.find_element("class name", "card").click()
        assert any("lost.mtl" in text for text in every("dialog[open] dd"))
        assert browser.get_log("browser") == []
