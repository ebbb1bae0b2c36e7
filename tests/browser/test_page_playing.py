import re

from helpers import ROOT, asteroids
from pages import (
    download,
    expect,
    expect_tick,
    export,
    fly_past,
    game_so_far,
    page_to_play,
)

from asteroids_rl import Agent, Dataset, Input, Replay

IS_CLOSING_REFUSED = "!dispatchEvent(new Event('beforeunload', { cancelable: true }))"


def verified(path):
    assert asteroids("verify", path).returncode == 0
    return Replay.load(path)


def test_game_played_in_a_page_is_an_exact_demonstration(visit, tmp_path):
    page = visit(page_to_play(tmp_path, "--env", "Classic-v0", "--seed", 2**64 - 1))
    expect(page.locator("#pause")).to_have_text("Start")
    fly_past(page, 70)
    replay = game_so_far(page, tmp_path)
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
    replay = game_so_far(page, tmp_path)
    assert (replay.seed, replay.metadata["agents"]) == (7, ["person", "duellist"])


def test_own_task_and_policy_go_into_the_page_and_an_ended_game_can_be_watched(visit, tmp_path):
    (tmp_path / "short.toml").write_text("max_episode_ticks = 40\n[rules]\nplayers = 2\nteams = 2")
    policy = ROOT / "fuzz/seeds/policy/duel.npz"
    path = page_to_play(tmp_path, "--env", tmp_path / "short.toml", "--opponent", policy)
    assert str(tmp_path) not in path.read_text(encoding="utf-8")
    page = visit(path)
    page.get_by_role("button", name="Start", exact=True).click()
    expect(page.locator("#pause")).to_have_text("Play again")
    expect(page.locator("#own-games")).to_contain_text(re.compile("short.toml: .*, finished"))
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


def test_start_and_restart_play_what_the_form_says(visit, tmp_path):
    page = visit(page_to_play(tmp_path))
    page.get_by_label("Task").select_option("Ice-v0")
    page.get_by_role("button", name="Start", exact=True).click()
    fly_past(page, 4)
    page.get_by_label("Task").select_option("Coop-v0")
    expect(page.get_by_label("Against")).to_be_hidden()
    page.locator("#teammates").select_option("spin")
    expect(page.locator("#playing")).to_have_text("Ice-v0")
    page.locator("#stage").press("r")
    expect(page.locator("#playing")).to_have_text("Coop-v0, with spin")
    fly_past(page, 4)
    assert game_so_far(page, tmp_path).metadata["agents"] == ["person", "spin"]
    expect(page.locator("#own-games li")).to_contain_text(["Coop-v0: ", "Ice-v0: "])


def test_form_names_the_agents_that_fly_on_each_side(visit, tmp_path):
    page = visit(page_to_play(tmp_path, "--env", "Teams-v0", "--opponent", "random"))
    page.get_by_label("Against").select_option("spin")
    expect(page.locator("#playing")).to_have_text("Teams-v0, against spin, with random")
    page.locator("#stage").focus()
    fly_past(page, 4)
    assert game_so_far(page, tmp_path).metadata["agents"] == ["person", "spin", "random", "spin"]


def test_all_games_download_as_one_dataset_though_one_was_taken_over(visit, tmp_path):
    page = visit(page_to_play(tmp_path, "--env", "Classic-v0"))
    fly_past(page, 20)
    page.keyboard.press("p")
    page.get_by_role("button", name="Watch").click()
    page.keyboard.press("End")
    page.get_by_role("button", name="Take over").click()
    fly_past(page, int(page.locator("#timeline").get_attribute("max")) + 8)
    handed_in = download(page, page.get_by_role("button", name="Download all"), tmp_path)
    played, taken = sorted(map(Replay.load, Replay.find(handed_in)), key=lambda it: it.source)
    assert taken.source == "takeover"
    assert taken.transitions().options == played.transitions().options
    assert len(Dataset(handed_in)) == taken.ticks // 4
    expect(page.locator("#own-games .good")).to_have_text(["downloaded"] * 2)
    expect(page.locator("#own-games li").first).to_contain_text("taken over at 0:00, unfinished")


def test_students_who_start_in_the_same_second_get_different_names(visit, tmp_path):
    path, names = page_to_play(tmp_path, "--seed", 1), set()
    for _ in range(2):
        page = visit(path, script="Date.prototype.toISOString = () => '2030-01-01T09:00:00.000Z'")
        fly_past(page, 1)
        names.add(download(page, page.locator("#download-flight"), tmp_path).name)
    assert len(names) == 2 and all(name.startswith("2030-01-01T090000Z") for name in names)


def test_closing_is_refused_only_while_some_play_has_not_been_downloaded(visit, tmp_path):
    page = visit(page_to_play(tmp_path, "--env", "Classic-v0"))
    page.locator("#library").wait_for()
    assert not page.evaluate(IS_CLOSING_REFUSED)
    fly_past(page, 5)
    assert page.evaluate(IS_CLOSING_REFUSED)
    expect(page.locator("#unsent")).to_have_text("1 not downloaded")
    ticks = game_so_far(page, tmp_path).ticks
    assert not page.evaluate(IS_CLOSING_REFUSED)
    fly_past(page, ticks + 1)
    assert page.evaluate(IS_CLOSING_REFUSED)
    game_so_far(page, tmp_path)
    page.keyboard.press("r")
    assert not page.evaluate(IS_CLOSING_REFUSED)
    expect(page.locator("#unsent")).to_be_hidden()


def test_game_in_flight_is_kept_across_a_reload_until_it_is_deleted(visit, tmp_path):
    page = visit(page_to_play(tmp_path))
    page.on("dialog", lambda dialog: dialog.accept())
    fly_past(page, 5)
    page.reload()
    expect(page.locator("#own-games .warning")).to_have_text("not downloaded")
    page.get_by_role("button", name="Watch").click()
    expect(page.locator("#verdict")).to_contain_text("Verified")
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Delete?").click()
    page.reload()
    page.locator("#library").wait_for()
    expect(page.locator("#own-games li")).to_have_count(0)


def test_notebook_warns_before_closing_since_it_can_keep_no_game(visit, tmp_path):
    cell = Agent("spin").record(1, max_ticks=60)._repr_html_()
    (tmp_path / "notebook.html").write_text(f"<meta charset=utf-8>{cell}", encoding="utf-8")
    page = visit(tmp_path / "notebook.html")
    frame = page.frame_locator("iframe")
    for name in ["New game", "Start"]:
        frame.get_by_role("button", name=name, exact=True).click()
    expect(frame.locator("#flying")).not_to_have_attribute("data-tick", "0")
    with page.expect_event("dialog") as asked:
        page.close(run_before_unload=True)
    asked.value.dismiss()
    expect(frame.locator("#own-games")).to_contain_text("lost if this page is closed")
