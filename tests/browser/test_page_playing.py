import re

from helpers import ROOT, asteroids
from pages import download, expect, expect_tick, export

from asteroids_rl import Agent, Input, Replay

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


def page_to_play(folder, *options):
    result = asteroids("play", "--page", folder / "index.html", *options)
    assert result.returncode == 0, result.stderr
    return folder / "index.html"


def fly_past(page, tick):
    """Holds thrust and fire until the game has passed `tick`."""
    page.keyboard.down("ArrowUp")
    page.keyboard.down("Space")
    while int(page.get_attribute("#flying", "data-tick")) <= tick:
        page.wait_for_timeout(50)
    page.keyboard.up("ArrowUp")
    page.keyboard.up("Space")


def verified(path):
    assert asteroids("verify", path).returncode == 0
    return Replay.load(path)


def test_game_played_in_a_page_is_an_exact_demonstration(visit, tmp_path):
    page = visit(page_to_play(tmp_path, "--env", "Classic-v0", "--seed", 2**64 - 1))
    expect(page.locator("#pause")).to_have_text("Start")
    fly_past(page, 70)
    replay = verified(download(page, page.locator("#download-flight"), tmp_path))
    expect(page.locator("#pause")).to_have_text("Resume")
    assert (replay.seed, replay.metadata["source"]) == (2**64 - 1, "play")
    assert re.fullmatch(r"20\d\d-\d\d-\d\dT\d\d:\d\d:\d\dZ", replay.metadata["started"])
    up_and_fire = 8
    assert list(replay.transitions().actions).count(up_and_fire) >= 10


def test_takeover_keeps_the_watched_inputs_and_leaving_returns_to_the_replay(visit, tmp_path):
    watched = Agent("autopilot").record(1, max_ticks=900)
    watched.save(tmp_path / "run.replay")
    page = visit(export(tmp_path / "run.replay"), "#tick=300")
    page.get_by_role("button", name="Take over").click()
    fly_past(page, 330)
    page.get_by_role("button", name="Leave").click()
    expect_tick(page, 300)
    button = page.locator("#own-games").get_by_role("button", name="Download")
    taken = verified(download(page, button, tmp_path))
    assert taken.metadata["takeover_tick"] == 300
    assert list(taken.inputs[:300]) == list(watched.inputs[:300])
    assert Input.THRUST | Input.FIRE in list(taken.inputs[300:])


def test_new_game_can_be_against_an_agent(visit, tmp_path):
    page = visit(page_to_play(tmp_path))
    page.get_by_label("Task").select_option("Duel-v0")
    page.get_by_label("Against").select_option("duellist")
    page.get_by_label("Seed").fill("-1")
    page.get_by_role("button", name="New game").click()
    expect(page.get_by_role("alert")).to_contain_text("a seed is a whole number")
    page.get_by_label("Seed").fill(" 7")
    page.keyboard.press("Enter")
    fly_past(page, 60)
    replay = verified(download(page, page.locator("#download-flight"), tmp_path))
    assert (replay.seed, replay.metadata["agents"]) == (7, ["person", "duellist"])


def test_own_task_and_policy_go_into_the_page_and_an_ended_game_can_be_watched(visit, tmp_path):
    (tmp_path / "short.toml").write_text("max_episode_ticks = 40\n[rules]\nplayers = 2\nteams = 2")
    policy = ROOT / "fuzz/seeds/policy/duel.npz"
    path = page_to_play(tmp_path, "--env", tmp_path / "short.toml", "--opponent", policy)
    assert str(tmp_path) not in path.read_text(encoding="utf-8")
    page = visit(path)
    page.get_by_role("button", name="Start", exact=True).click()
    expect(page.locator("#pause")).to_have_text("Game over")
    page.keyboard.press("v")
    expect(page.locator("#verdict")).to_contain_text("Verified")
    replay = verified(download(page, page.locator("#download"), tmp_path))
    assert (replay.ticks, replay.end_reason) == (40, "truncated")
    assert replay.metadata["agents"][1].startswith("policy-")


def test_python_opponent_is_refused(tmp_path):
    (tmp_path / "bot.py").write_text("def agent(observation):\n    return 0\n")
    words = "play --env Duel-v0 --opponent bot.py:agent --page index.html"
    result = asteroids(*words.split(), cwd=tmp_path)
    assert result.returncode == 2 and "a page cannot run" in result.stderr


def test_phone_plays_by_touch_and_does_not_scroll_sideways(visit, tmp_path):
    page = visit(page_to_play(tmp_path), **PHONE)
    page.get_by_role("button", name="Fire").tap()
    expect(page.locator("#flying")).not_to_have_attribute("data-tick", "0")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert (
        verified(download(page, page.locator("#download-flight"), tmp_path)).inputs[0] == Input.FIRE
    )
