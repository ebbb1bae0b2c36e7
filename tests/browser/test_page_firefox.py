"""The pages' main uses in Firefox, and what it does its own way: focus, forms and storage."""

import pytest
from helpers import ROOT
from marionette_driver import By, Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette
from pages import export, installed, page_to_play

from asteroids_rl import Agent, Dataset, Replay, evaluate

QUIET = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}


class Firefox:
    def __init__(self, driver, downloads):
        self.driver, self.downloads = driver, downloads

    def wait_for(self, condition):
        return Wait(self.driver, timeout=30).until(lambda _: condition())

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def expect(self, selector, text):
        self.wait_for(lambda: text in self.find(selector).text)

    def visit(self, path, fragment=""):
        self.driver.navigate(path.as_uri() + fragment)
        self.expect("#library", "New game")

    def choose(self, menu, text):
        self.find(menu).find_element(By.XPATH, f"option[. = '{text}']").click()

    def press(self, key):
        self.driver.actions.sequence("key", "keyboard").key_down(key).key_up(key).perform()


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    program, folder = installed("firefox-esr", "firefox"), tmp_path_factory.mktemp("firefox")
    prefs = {**QUIET, "browser.download.folderList": 2, "browser.download.dir": str(folder)}
    driver = Marionette(
        bin=program, port=0, headless=True, prefs=prefs, gecko_log=str(folder / "log")
    )
    try:
        driver.start_session()
        driver.timeout.implicit = 30
        driver.set_window_rect(width=1280, height=720)
        yield Firefox(driver, folder)
    finally:
        driver.cleanup()


def test_goldens_give_the_native_hash_and_keys_work_after_a_click(firefox, tmp_path):
    Agent("spin").record(1).save(tmp_path / "run.replay")
    firefox.visit(export(tmp_path / "run.replay"), "#tick=100")
    for control in ["#download", "#sound", "#timeline", "[data-taps=PageDown]"]:
        firefox.find(control).click()
        tick = int(firefox.find("#tick").text)
        firefox.press("a")
        firefox.expect("#link", f"tick {tick - 300 if tick > 300 else 0}")
        firefox.press("d")
    goldens = sorted(ROOT.glob("replays/*.replay"))
    assert goldens
    for path in goldens:
        firefox.find("#files").send_keys(str(path))
        replay = Replay.load(path)
        firefox.expect("#verdict", f"Verified in this browser: {path.name}")
        firefox.expect("#verdict", f"hash {replay.game_at(replay.ticks).hash()}.")


def test_report_keeps_its_view_across_a_reload_and_back(firefox, tmp_path):
    for agent in ["random", "spin"]:
        evaluate(agent, "Classic-v0", episodes=2, output=tmp_path / "games" / agent)
    driver = firefox.driver
    firefox.visit(export(tmp_path / "games"))
    firefox.choose("#group", "spin")
    firefox.wait_for(lambda: "game=spin" in driver.get_url())
    for come_back in [driver.refresh, lambda: (driver.navigate("about:blank"), driver.go_back())]:
        come_back()
        for part in ["#verdict", "#games tbody tr", ".group:not([hidden]) dl"]:
            firefox.expect(part, "spin")
        assert firefox.find("#group").get_property("value") == "spin"


def test_game_of_the_chosen_task_outlives_a_reload_and_is_handed_in(firefox, tmp_path):
    firefox.visit(page_to_play(tmp_path))
    firefox.choose("#task", "Ice-v0")
    firefox.find("#pause").click()
    firefox.press(Keys.SPACE)
    firefox.wait_for(lambda: int(firefox.find("#flying").get_attribute("data-tick")) > 8)
    firefox.driver.refresh()
    firefox.expect("#own-games", "Ice-v0: ")
    assert firefox.find("#playing").text == firefox.find("#task option:checked").text
    firefox.find("#download-all").click()
    (handed_in,) = firefox.wait_for(
        lambda: [it for it in firefox.downloads.glob("*.zip") if it.stat().st_size]
    )
    assert len(Dataset(handed_in)) > 2
