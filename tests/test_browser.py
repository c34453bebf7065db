"""The page of `show`, and Neo4j Browser, in headless Chromium."""

import shutil
import socket
import webbrowser
from urllib.parse import urlsplit

import pytest
from PIL import Image

from kgctl import Relation, SceneGraph, SceneObject
from kgctl.browsing import browser_query
from kgctl.server.local import LocalServer, _free_ports

MARKUP = "</script><img src=x onerror=alert(1)>"
KEY = 'a&b 100% #1+$source\\u0022"é.jpg'
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def chromium():
    playwright = pytest.importorskip("playwright.sync_api")
    program = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("needs chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture
def tab(chromium):
    """A page whose requests to other hosts never leave it, and fail the test."""
    page = chromium.new_page(viewport={"width": 1400, "height": 1000})
    page.set_default_timeout(120_000)
    outside = []
    page.route(
        lambda url: urlsplit(url).hostname not in (None, "127.0.0.1"),
        lambda route: (outside.append(route.request.url), route.abort()),
    )
    yield page
    page.close()
    assert outside == []


@pytest.fixture
def aligned(kg, tmp_path):
    Image.new("RGB", (400, 300), "teal").save(tmp_path / "photo.png")
    objects = (
        SceneObject("m", "man", (100, 50, 200, 250), attributes=(MARKUP,)),
        SceneObject("h", "horse", (220, 150, 390, 290)),
    )
    picture = {"image": KEY, "width": 400, "height": 300, "path": str(tmp_path / "photo.png")}
    relations = (Relation("m", "feeds", "h"),)
    kg.write([SceneGraph(**picture, captions=(MARKUP,), objects=objects, relations=relations)], "people")
    detected = (SceneObject("p", "person", (100, 50, 200, 230)), SceneObject("k", "kite", (5, 25, 60, 70)))
    kg.write([SceneGraph(**picture, objects=detected)], "<b>model")
    kg.align(["people", "<b>model"], "both")
    return kg


def test_the_page_links_boxes_nodes_and_merges(aligned, tab, tmp_path):
    aligned.show(KEY, tmp_path / "page.html")
    (tmp_path / "photo.png").unlink()
    events = []
    for name in ("pageerror", "dialog", "console", "request"):
        tab.on(name, lambda event: events.append(getattr(event, "url", event)))
    tab.goto((tmp_path / "page.html").as_uri())

    def lit():
        return sorted(tab.locator(".node.lit text:first-of-type").all_text_contents())

    assert tab.locator("#picture image").is_visible()
    assert tab.locator(".caption").inner_text() == MARKUP
    assert sorted(tab.locator(".tag:visible").all_text_contents()) == ["horse", "kite", "man"]

    tab.locator(".node", has=tab.get_by_text("person", exact=True)).hover()
    assert lit() == ["man", "man", "person"]
    assert tab.locator(".box.lit:visible").count() == 3
    assert tab.locator(".relation.lit").all_text_contents() == ["feeds", "feeds"]
    details = tab.locator("#details").inner_text()
    assert "IoU 0.90" in details and "man.n.01" in details and "person.n.01" in details

    tab.locator(".shown .box").last.hover()  # the smallest
    assert lit() == ["kite", "kite"]

    tab.locator("tbody[data-object]").click()
    tab.locator("h1").hover()
    assert lit() == ["man", "man", "person"]
    assert MARKUP in tab.locator("#details").inner_text()
    tab.keyboard.press("Escape")
    assert lit() == []

    tab.get_by_label("<b>model").check()
    assert sorted(tab.locator(".tag:visible").all_text_contents()) == ["kite", "person"]
    assert [event for event in events if not str(event).startswith("data:")] == [tab.url]


def test_neo4j_browser_logs_in_and_draws_the_integrated_graph(aligned, cli, tab, home, monkeypatch):
    opened = []
    monkeypatch.setattr(webbrowser, "open", opened.append)
    result = cli("browse", KEY)
    server = LocalServer(home)
    assert opened == [result.stdout.strip()]
    assert str(server.password_file) in result.stderr and server.password not in result.output

    tab.goto(opened[0])
    tab.get_by_test_id("password").fill(server.password)
    tab.get_by_test_id("connect").click()
    tab.locator("pre", has_text="relationship.RELATES").wait_for()
    tab.get_by_test_id("editor-Run").click()
    tab.locator("g.relationship", has_text="feeds").wait_for()
    assert sorted(text.strip() for text in tab.locator("g.node").all_text_contents()) == [
        "horse",
        "kite",
        "man",
    ]


def test_browse_chooses_a_graph(aligned, cli):
    def labels(*arguments):
        return sorted(
            row["object"]["label"] for row in aligned.query(browser_query(aligned.database, *arguments))
        )

    assert labels() == labels(KEY) == ["horse", "kite", "man"]
    assert labels(KEY, "people") == labels(None, "people") == ["horse", "man"]
    assert "there is no image" in cli("browse", "vg:1", "--no-open", fails=True).stderr


def test_browse_works_on_an_empty_database(cli):
    result = cli("browse", "--no-open")
    assert "/browser/?dbms=" in result.stdout and "cmd=" not in result.stdout


def test_a_taken_port_is_replaced_and_a_free_one_kept():
    [free] = _free_ports(0)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        taken = listener.getsockname()[1]
        kept, moved, twin = _free_ports(free, taken, free)
    assert kept == free and len({free, taken, moved, twin}) == 4
