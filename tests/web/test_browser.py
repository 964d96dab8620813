"""The teacher's evening, in real Chromium."""

import csv
import io
import os
import shutil
import zipfile
from pathlib import Path

import pytest

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
DROP = """([name, bytes]) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([new Uint8Array(bytes)], name));
    return transfer;
}"""


@pytest.fixture(scope="module")
def playwright():
    if not (shutil.which("chromium") or os.environ.get("CI")):
        pytest.skip("needs chromium on PATH")
    from playwright import sync_api

    sync_api.expect.set_options(timeout=60_000)
    return sync_api


@pytest.fixture(scope="module")
def browser(playwright):
    assert shutil.which("chromium"), "CI must have chromium on PATH"
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@pytest.fixture
def window(browser):
    """Fails the test if any of its tabs throws, or breaks the content security policy."""
    faults = []
    with browser.new_context() as context:
        context.on("weberror", lambda error: faults.append(error.error))
        context.on(
            "console", lambda line: "Content Security Policy" in line.text and faults.append(line.text)
        )
        yield context
    assert faults == []


def drop(page, box, name, content):
    page.locator(box).dispatch_event(
        "drop", {"dataTransfer": page.evaluate_handle(DROP, [name, list(content)])}
    )


def shown_id(page):
    return page.locator(".paper header span").inner_text().split()[1]


def press_mark(page, expect, mark):
    name = page.locator(".paper h1").inner_text()
    page.keyboard.press(mark)
    expect(page.locator(".saved")).to_have_text(f"Saved {mark} for {name}.")
    expect(page.locator(".paper h1")).not_to_have_text(name)


def test_from_a_canvas_zip_to_a_gradebook(playwright, window, client, canvas):
    expect, page, asked = playwright.expect, window.new_page(), []
    window.on("request", lambda request: asked.append(request.url))
    page.goto(client.link)
    drop(page, "#essays", "submissions.zip", canvas.zip)
    expect(page.get_by_role("heading", name="42 essays read")).to_be_visible()
    assert client.secret not in page.url
    page.get_by_role("button", name="1 to 6").click()
    page.get_by_label("The question").fill("Should the school day start later in the morning?")
    page.get_by_role("button", name="Start marking").click()

    given = {}
    for count in range(20):
        expect(page.locator("#count")).to_have_text(f"{count} of 20 marked")
        expect(page.locator(".suggested")).to_have_count(0)
        id = shown_id(page)
        given[id] = canvas.students[id].mark
        press_mark(page, expect, given[id])
        if count == 9:
            page.reload()
    expect(page.locator("#trust")).to_contain_text("Expected error")

    # The essay with a script is text, here and on its feedback page, and its score can be overridden.
    page.get_by_role("link", name="Class", exact=True).click()
    name = canvas.students["102"].name
    with window.expect_page() as opened:
        page.get_by_role("link", name=f"Feedback for {name}").click()
    expect(opened.value.locator("div.essay")).to_contain_text("<script>")
    assert opened.value.title() == f"Feedback for {name}"
    opened.value.close()
    page.get_by_role("link", name=name, exact=True).click()
    expect(page.locator(".text")).to_contain_text(canvas.hostile)
    assert (page.title(), page.locator("main script, main img").count()) == ("essaymark", 0)
    page.keyboard.press("1")
    expect(page.locator(".saved")).to_have_text(f"Saved 1 for {name}.")
    given["102"] = "1"

    # Every essay in the queue is marked, but for the empty one.
    page.get_by_role("link", name="Review").click()
    expect(page.locator("#count")).to_contain_text("to review")
    highlighted = 0
    while not page.locator(".paper h1").wait_for() and not page.locator(".done").count():
        id, name = shown_id(page), page.locator(".paper h1").inner_text()
        expect(page.locator(".paper .note")).to_be_visible()
        highlighted += page.locator(".text mark").count()
        if canvas.students[id].text.strip():
            given[id] = canvas.students[id].mark
            press_mark(page, expect, given[id])
        else:
            page.keyboard.press("ArrowRight")
            expect(page.locator(".paper h1")).not_to_have_text(name)
    assert highlighted

    page.get_by_role("navigation").get_by_role("link", name="Export").click()
    drop(page, "#gradebook", "grades.csv", canvas.gradebook.encode())
    with page.expect_download() as download:
        page.get_by_role("button", name="Essay (71)").click()
    expect(page.locator("#report")).to_contain_text("Left blank for you to mark: Marsh, Dev.")
    before = list(csv.reader(io.StringIO(canvas.gradebook)))
    after = list(csv.reader(io.StringIO(Path(download.value.path()).read_text(encoding="utf-8"))))
    assert [row[:5] + row[6:] for row in after] == [row[:5] + row[6:] for row in before]
    grades = {row[1]: row[5] for row in after[2:]}
    assert grades.pop("139") == ""
    assert given.items() <= grades.items()
    assert len(grades) > len(given) + 5
    assert all(
        abs(int(grade) - int(canvas.students[id].mark)) <= 2 for id, grade in grades.items() if id != "102"
    )

    with page.expect_download() as download:
        page.get_by_role("button", name="Download as a zip").click()
    assert len(zipfile.ZipFile(download.value.path()).namelist()) == 43

    page.get_by_role("link", name="essaymark").click()
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete").click()
    expect(page.locator(".classes li")).to_have_count(0)
    assert client.send("GET", "/api/classes").data["classes"] == []
    assert all(url.removeprefix("blob:").startswith(f"http://127.0.0.1:{client.port}/") for url in asked)


def test_two_tabs_typed_marks_and_undo(playwright, window, client, canvas):
    expect, path = playwright.expect, client.add("submissions.zip", canvas.zip, scale="0..100")
    first, second = window.new_page(), window.new_page()
    first.goto(client.link + path.removeprefix("/api"))
    expect(first.get_by_label("Your mark")).to_be_focused()
    second.goto(first.url)  # with no key in it
    name = second.locator(".paper h1").inner_text()

    first.keyboard.type("850\n")
    expect(first.get_by_role("alert")).to_contain_text("“850” is not on the scale")
    first.get_by_label("Your mark").fill("")
    first.keyboard.type("85\n")
    expect(first.locator(".saved")).to_have_text(f"Saved 85 for {name}.")
    expect(second.locator(".controls h2")).to_have_text("Your mark: 85")

    first.keyboard.press("Control+z")
    expect(first.locator(".paper h1")).to_have_text(name)
    expect(second.locator("#count")).to_have_text("0 of 20 marked")


def test_a_browser_without_the_key_sees_nothing(playwright, window, client, canvas):
    path, page = client.add("submissions.zip", canvas.zip), window.new_page()
    page.goto(f"http://127.0.0.1:{client.port}/#{path.removeprefix('/api')}/class")
    playwright.expect(page.locator("main")).to_contain_text("This page needs its key")
