import re

import pytest
from helpers import ROOT, asteroids
from pages import (
    HOSTILE,
    download,
    drop,
    expect,
    expect_tick,
    export,
    pixels_of,
    settle,
    tick_of,
)

from asteroids_rl import Agent, Policy, Replay, Rules, evaluate

OVERLAY, HIT_CIRCLE, GHOST = [232, 240, 96], [100, 190, 115], [178, 142, 255]
COUNT_LOUD_BUFFERS = """
    const start = AudioBufferSourceNode.prototype.start;
    AudioBufferSourceNode.prototype.start = function (...when) {
        if (this.buffer.getChannelData(0).some(it => it)) document.body.dataset.heard = "yes";
        start.apply(this, when);
    };"""


@pytest.fixture
def run(tmp_path):
    Agent("spin").record(3, rules=Rules(ships=9), max_ticks=6000).save(tmp_path / "run.replay")
    return tmp_path / "run.replay"


def test_every_golden_and_released_replay_gives_the_native_hash(visit, run):
    page = visit(export(run))
    paths = [*ROOT.glob("replays/**/*.replay"), *ROOT.glob("tests/released/**/*.replay")]
    assert len(paths) > 8
    for number, path in enumerate(paths):
        drop(page, {f"{number}.replay": path.read_bytes()})
        replay = Replay.load(path)
        hash = replay.game_at(replay.ticks).hash()
        expect(page.locator("#verdict")).to_have_text(
            re.compile(f"^Verified.* {number}.replay .* {hash}.$")
        )


def test_half_an_hour_fits_in_a_megabyte(tmp_path):
    replay = Agent("pretrained").record(1, rules=Rules(ships=99))
    replay.export(tmp_path / "long.html")
    assert replay.ticks == 108_000 and (tmp_path / "long.html").stat().st_size <= 1_000_000


def test_keys_and_buttons_step_seek_and_change_the_speed(visit, run):
    page = visit(export(run), "#tick=100")
    expect_tick(page, 100)
    for key, tick in [("ArrowRight", 101), ("d", 401), ("ArrowLeft", 400), ("Home", 0)]:
        page.keyboard.press(key)
        expect_tick(page, tick)
    page.get_by_label("One tick forward").click()
    expect_tick(page, 1)
    first = min(
        it["tick"]
        for it in Replay.load(run).events()
        if it["type"] in ("ship_lost", "wave_started") and it["tick"] > 121
    )
    page.get_by_label("Next death or wave").click()
    expect_tick(page, first - 120)
    ticks = Replay.load(run).ticks
    page.get_by_label("Timeline").click()
    settle(page)
    assert abs(tick_of(page) - ticks / 2) < 50
    page.get_by_label("Speed").select_option("64×")
    page.get_by_role("button", name="Play", exact=True).click()
    expect_tick(page, ticks)
    expect(page.locator("#play")).to_have_text("Again")


def test_link_points_at_the_shown_tick(visit, run):
    page = visit(export(run, "--tick", 70))
    expect_tick(page, 70)
    page.keyboard.press("ArrowRight")
    expect(page.locator("#link")).to_have_attribute("href", re.compile("#tick=71$"))
    page.evaluate("location.hash = 'tick=500'")
    expect_tick(page, 500)
    page.evaluate("location.hash = 'tick=soon'")
    expect(page.get_by_role("alert")).to_contain_text("no whole number")


def test_link_and_address_keep_the_seat_and_the_overlay(visit, tmp_path):
    evaluate("spin", "Duel-v0", episodes=1).replays[0].save(tmp_path / "duel.replay")
    page = visit(export(tmp_path / "duel.replay"), "#tick=50")
    page.locator("#seat").select_option("1")
    page.get_by_label("Observation").check()
    expect(page.locator("#link")).to_have_attribute("href", "#tick=50&seat=1&overlay=1")
    expect(page).to_have_url(re.compile("#tick=50&seat=1&overlay=1$"))
    page.reload()
    expect_tick(page, 50)
    expect(page.locator("#seat")).to_have_value("1")
    expect(page.get_by_label("Observation")).to_be_checked()


def test_deaths_are_named_and_their_marks_lead_to_them(visit, run):
    deaths = [it for it in Replay.load(run).events() if it["type"] == "ship_lost"]
    page = visit(export(run), "#tick=0")
    expect(page.locator("#deaths button")).to_contain_text([it["by"] for it in deaths])
    page.locator("#marks .death").nth(1).click()
    second = deaths[1]
    expect(page.locator("#death")).to_have_text(
        f"{second['by']}: death 2 of {len(deaths)}, at tick {second['tick']}"
    )
    assert -120 <= tick_of(page) - second["tick"] < 60


def test_page_s_own_game_can_be_had_back_after_a_drop(visit, run):
    page = visit(export(run))
    drop(page, {"other.replay": Agent("random").record(4, max_ticks=60).to_bytes()})
    expect(page.locator("h1")).to_have_text("other.replay")
    page.get_by_role("button", name="Back to this page's game").click()
    expect(page.locator("#verdict")).to_contain_text("seed-3.replay")
    expect(page.locator("h1")).to_have_text(page.title())


def test_tab_is_not_trapped_by_the_picture(visit, run):
    page = visit(export(run), "#tick=9")
    expect(page.locator("#stage")).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    expect(page.get_by_label("Timeline")).to_be_focused()
    expect_tick(page, 10)


def test_ghost_hit_circles_and_overlay_can_be_shown_and_hidden(visit, run):
    Agent("random").record(4, max_ticks=600).save(ghost := run.with_name("ghost.replay"))
    page = visit(export(run, "--ghost", ghost), "#tick=100", device_scale_factor=2)
    for label, color in [("Ghost", GHOST), ("Hit circles", HIT_CIRCLE), ("Observation", OVERLAY)]:
        box = page.get_by_role("checkbox", name=label)
        box.check()
        shown = pixels_of(page, color)
        box.uncheck()
        assert shown > pixels_of(page, color) + 100, label


def test_policy_is_in_a_page_only_if_asked_for_and_then_shows_its_probabilities(visit, tmp_path):
    policy, run = ROOT / "tests/determinism/recurrent.npz", tmp_path / "run.replay"
    evaluate(policy, episodes=1, max_episode_ticks=600).replays[0].save(run)
    white = []
    for options in [(), ("--policy", policy)]:
        page = visit(export(run, *options), "#tick=100", device_scale_factor=2)
        page.get_by_label("Observation").check()
        white.append(pixels_of(page, [236, 241, 250]))
    assert white[1] > white[0] + 500
    Policy.load("duellist").save(tmp_path / "other.npz")
    refusal = asteroids(
        "export", run, "-o", tmp_path / "x.html", "--policy", tmp_path / "other.npz"
    )
    assert refusal.returncode == 2 and "did not play" in refusal.stderr


def test_policy_serves_only_the_nameless_game_that_it_is_opened_for(visit, run):
    policy = {"policy.npz": (ROOT / "tests/determinism/recurrent.npz").read_bytes()}
    nameless, white = Replay.load(run), []
    del nameless.metadata["agent"]
    page = visit(export(run), device_scale_factor=2)
    drop(page, policy)
    expect(page.get_by_role("alert")).to_contain_text("did not play this game")
    first, later = ({name: nameless.to_bytes()} for name in ("first.replay", "later.replay"))
    for files, [shown] in [(first, first), (policy, first), (later, later)]:
        drop(page, files)
        expect(page.locator("h1")).to_have_text(shown)
        for key in ("ArrowRight", "Home", "ArrowRight"):
            page.keyboard.press(key)
        expect_tick(page, 1)
        white.append(pixels_of(page, [236, 241, 250]))
    assert white[1] > max(white[0], white[2]) + 500


def test_sound_plays_once_it_is_turned_on(visit, run):
    page = visit(export(run), script=COUNT_LOUD_BUFFERS)
    page.get_by_label("Hit circles").check()
    expect(page.locator("#time")).not_to_have_text("0:00")
    assert page.get_attribute("body", "data-heard") is None
    page.get_by_label("Sound").check()
    expect(page.locator("body")).to_have_attribute("data-heard", "yes")


def test_bad_files_are_named_and_the_others_still_open(visit, run, tmp_path):
    page, good = visit(export(run)), run.read_bytes()
    files = {
        "damaged.replay": good[:300] + bytes([good[300] ^ 1]) + good[301:],
        "newer.replay": good[:8] + b"\x63" + good[9:],
        "notes.txt": b"hello",
        "broken.npz": b"PK",
        "good.replay": good,
    }
    drop(page, files)
    expect(page.locator("#verdict")).to_contain_text("Verified in this browser: good.replay")
    causes = [
        "damaged.replay: damaged at byte",
        "newer.replay: made by a newer",
        "notes.txt: not an",
        "broken.npz: not a usable",
    ]
    expect(page.locator("#complaints li")).to_contain_text(causes)
    drop(page, {"cut.replay": good[:-30]})
    expect(page.locator("#verdict")).to_contain_text("cut.replay does not verify: incomplete")
    assert download(page, page.locator("#download"), tmp_path).read_bytes() == good[:-30]


def test_names_stay_text(visit, run):
    replay = Replay.load(run)
    replay.metadata["agent"] = HOSTILE
    replay.save(run)
    page = visit(export(run))
    drop(page, {HOSTILE: run.read_bytes()})
    expect(page.locator("#opened")).to_contain_text(HOSTILE)
    expect(page.locator("#link")).not_to_have_attribute("href", re.compile(""))
    expect(page.locator("h1")).to_contain_text(HOSTILE)
    assert page.title().startswith(HOSTILE) and page.locator("img").count() == 0


def test_page_replaces_a_page_but_not_somebody_s_own_html(run):
    export(run), export(run)
    run.with_suffix(".html").write_text("<!doctype html>mine")
    assert export(run, status=2).read_text() == "<!doctype html>mine"
