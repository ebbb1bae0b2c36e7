"""What the tests of pages share."""

import base64
import os
import shutil

import pytest
from helpers import asteroids
from playwright.sync_api import expect

from asteroids_rl import Replay

expect.set_options(timeout=20_000)

HOSTILE = '</script><img src=x onerror="document.title=1"><!--'
PHONE = {"viewport": {"width": 360, "height": 660}, "has_touch": True, "is_mobile": True}
PHONE_ON_ITS_SIDE = {**PHONE, "viewport": {"width": 740, "height": 340}}


def installed(*names):
    program = next(filter(None, map(shutil.which, names)), None)
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"the pages need {names[0]}")
    return program


def page_to_play(folder, *options):
    result = asteroids("play", "--page", folder / "index.html", *options)
    assert result.returncode == 0, result.stderr
    return folder / "index.html"


def flown(page):
    return int(page.get_attribute("#flying", "data-tick"))


def wait_past(page, tick):
    while flown(page) <= tick:
        assert page.get_attribute("#flying", "data-phase") != "paused"
        page.wait_for_timeout(50)


def fly_past(page, tick):
    """Holds thrust and fire until the game has passed `tick`."""
    page.locator("#pause").wait_for()
    page.keyboard.down("ArrowUp")
    page.keyboard.down("Space")
    expect(page.locator("#pause")).to_have_text("Pause")
    wait_past(page, tick)
    page.keyboard.up("ArrowUp")
    page.keyboard.up("Space")


def game_so_far(page, folder):
    replay = Replay.load(download(page, page.locator("#download-flight"), folder))
    replay.verify()
    return replay


def export(source, *options, status=0):
    page = source.with_name(f"{source.stem}.html")
    result = asteroids("export", source, "-o", page, *options)
    assert result.returncode == status, result.stderr
    return page


def expect_tick(page, tick):
    expect(page.locator("#tick")).to_have_text(str(tick))


def tick_of(page):
    return int(page.locator("#tick").text_content())


def settle(page):
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")


def pixels_of(page, color):
    """How many of the picture's pixels have this colour."""
    settle(page)
    count = """(canvas, color) => {
        const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        let count = 0;
        for (let at = 0; at < data.length; at += 4)
            count += color.every((level, channel) => Math.abs(data[at + channel] - level) < 45);
        return count;
    }"""
    return page.locator("#screen").evaluate(count, color)


def drop(page, files):
    """Drops files, given as names and bytes, on the page."""
    page.locator("#library").wait_for()
    transfer = page.evaluate_handle(
        """files => {
            const transfer = new DataTransfer();
            for (const [name, text] of files) {
                const bytes = Uint8Array.from(atob(text), it => it.charCodeAt(0));
                transfer.items.add(new File([bytes], name));
            }
            return transfer;
        }""",
        [[name, base64.b64encode(data).decode()] for name, data in files.items()],
    )
    page.dispatch_event("body", "drop", {"dataTransfer": transfer})


def download(page, button, folder):
    with page.expect_download() as started:
        button.click()
    path = folder / started.value.suggested_filename
    started.value.save_as(path)
    return path
