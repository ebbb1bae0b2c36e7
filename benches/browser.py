"""Times pages in headless Chromium: their size, opening, seeking and frame rate."""

import shutil
import statistics
import tempfile
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from asteroids_rl import Agent, Rules, evaluate

OPENED = """new Promise(function look(done) {
    const isOpen = document.getElementById("verdict").className === "good";
    requestAnimationFrame(() => (isOpen ? done(performance.now()) : look(done)));
})"""
SEEKS = """Array.from({ length: 200 }, (_, index) => {
    const timeline = document.getElementById("timeline");
    const start = performance.now();
    timeline.value = (index * 48271) % timeline.max;
    timeline.dispatchEvent(new Event("input"));
    return performance.now() - start;
})"""
PLAYING = """new Promise((done) => {
    const ticks = new Set();
    const start = performance.now();
    (function look() {
        ticks.add(document.getElementById("tick").textContent);
        const seconds = (performance.now() - start) / 1000;
        seconds < 5 ? requestAnimationFrame(look) : done((ticks.size - 1) / seconds);
    })();
})"""


def visit(browser: Browser, path: Path) -> Page:
    """Says how long the page takes to open, and leaves it open."""
    times = []
    for attempt in range(3):
        page = browser.new_page(viewport={"width": 1920, "height": 1080})
        page.goto(path.as_uri())
        times.append(page.evaluate(OPENED))
        if attempt < 2:
            page.close()
    megabytes = path.stat().st_size / 1e6
    print(f"{path.stem}: {megabytes:.2f} MB, opens in {statistics.median(times):.0f} ms")
    return page


def main(folder: Path) -> None:
    game, report = folder / "30 minutes.html", folder / "1,000 games.html"
    Agent("pretrained").record(1, rules=Rules(ships=99)).export(game)
    evaluate("autopilot", "Classic-v0", episodes=1000, max_episode_ticks=10_800).export(report)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        visit(browser, report).close()
        page = visit(browser, game)
        size = page.get_attribute("#screen", "width")
        for has_overlay in (False, True):
            page.get_by_label("Observation").set_checked(has_overlay)
            slowest, rate = max(page.evaluate(SEEKS)), page.evaluate(PLAYING)
            print(
                f"  {size} px, overlay {has_overlay}: slowest seek {slowest:.0f} ms, {rate:.1f} fps"
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
