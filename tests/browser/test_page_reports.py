import json
import re

import pytest
from helpers import SHORT, asteroids
from pages import HOSTILE, expect, expect_tick, export, tick_of

from asteroids_rl import Agent, evaluate


def column(page, name):
    index = page.locator("#games th").all_text_contents().index(name)
    return page.locator(f"#games td:nth-child({index + 1})").all_text_contents()


@pytest.fixture
def result(tmp_path):
    return evaluate("random", "Classic-v0", episodes=25, output=tmp_path / "games")


def test_report_sums_up_sorts_pages_and_opens_games(visit, result, tmp_path):
    page = visit(export(tmp_path / "games"), viewport={"width": 360, "height": 740})
    low, high = result.ci95
    expect(page.locator("dl").first).to_contain_text(
        f"{result.mean:.0f} (95% interval {low:.0f} to {high:.0f})"
    )
    assert sum(map(int, page.locator(".histogram span").all_text_contents())) == 25
    page.locator("#library").wait_for()
    page.locator("#games").get_by_role("button", name="Score").press("Enter")
    scores = column(page, "Score")
    page.locator("#later-rows").click()
    assert list(map(int, scores + column(page, "Score"))) == sorted(result.scores, reverse=True)
    page.locator("#games tbody button").last.click()
    expect(page.locator("#verdict")).to_contain_text(f"gives {min(result.scores)} points")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_cause_steps_through_its_deaths_each_from_two_seconds_before(visit, result, tmp_path):
    deaths = [
        (index, event["tick"])
        for index, replay in enumerate(result.replays)
        for event in replay.events()
        if event["type"] == "ship_lost" and event["by"] == "rock"
    ]
    assert len(deaths) == result.deaths["rock"] > 2
    # With time held still, each stays where it starts.
    page = visit(export(tmp_path / "games"), script="requestAnimationFrame = () => {}")
    page.locator("#library").wait_for()
    page.locator("[data-cause=rock]").dispatch_event("click")
    for number, button in [
        (0, "#later-death"),
        (1, "#earlier-death"),
        (0, "#earlier-death"),
        (-1, None),
    ]:
        index, tick = deaths[number]
        expect(page.locator("#death")).to_contain_text(f"of {len(deaths)}, at tick {tick}")
        expect(page.locator("#verdict")).to_contain_text(f"episode-{index:06}.replay")
        expect_tick(page, max(tick - 120, 0))
        if button:
            page.locator(button).press("Enter")

    page = visit(tmp_path / "games.html")
    page.locator("#library").wait_for()
    page.locator("[data-cause=rock]").click()
    expect(page.locator("#play")).to_have_text("Play")
    assert 0 < tick_of(page) - deaths[0][1] < 60
    page.get_by_role("button", name="New game").click()
    expect(page.locator("#tour")).to_be_hidden()


def test_link_names_a_game_and_bad_files_are_listed_as_text(visit, result, tmp_path):
    folder = tmp_path / "games"
    (folder / "episode-000001.replay").write_bytes(result.replays[1].to_bytes()[:-30])
    (folder / '<b onclick="x">&amp;.replay').write_bytes(b"junk")
    result.replays[2].metadata["agent"] = HOSTILE
    result.replays[2].save(folder / "episode-000002.replay")
    page = visit(export(folder, status=2), "#game=episode-000003.replay&tick=50")
    expect(page.locator("#verdict")).to_contain_text("Verified in this browser: episode-000003")
    expect_tick(page, 50)
    expect(page.locator("#faults li")).to_contain_text(
        ['<b onclick="x">&amp;.replay: not an', "000001.replay: incomplete"]
    )
    page.locator("#group").select_option("all")
    expect(page.get_by_role("group", name="Experiments")).to_contain_text(
        "only 23 of its evaluation's 25"
    )
    assert (
        column(page, "Played by")[2] == HOSTILE and column(page, "Ending")[1] == "does not verify"
    )
    assert page.locator("img, b").count() == 0


def test_full_page_keeps_games_of_each_experiment_and_names_the_rest(visit, tmp_path):
    for name in "ab":
        (tmp_path / "games" / name).mkdir(parents=True)
        for index in range(260):
            replay = Agent("spin").record(2**63 + index, max_ticks=10)
            replay.metadata.update(agent=name, padding="x" * 64_000)
            (tmp_path / "games" / name / f"{index:03}.replay").write_bytes(replay.to_bytes())
    kept = 32_000_000 // len(replay.to_bytes())
    page = visit(export(tmp_path / "games"))
    expect(page.locator("#rows-shown")).to_have_text(f"1 to 20 of {kept}")
    overview = page.get_by_role("group", name="Experiments")
    expect(overview.locator("td:nth-child(3)")).to_have_text(["260", "260"])
    ranges = [
        f"a/{(kept + 1) // 2}.replay to a/259.replay",
        f"b/{kept // 2}.replay to b/259.replay",
    ]
    expect(page.locator("#left-out li")).to_have_text(ranges)


def test_menu_summary_table_and_game_agree_after_a_link_a_reload_or_back(visit, tmp_path):
    for agent in ["random", "spin"]:
        evaluate(agent, "Classic-v0", episodes=22, output=tmp_path / "games" / agent)
    page = visit(export(tmp_path / "games"), "#game=spin/episode-000021.replay")

    def expect_folder(agent):
        expect(page.locator("#verdict")).to_contain_text(f"{agent}/episode")
        expect(page.locator("#group")).to_have_value(agent)
        expect(page.locator(".group:visible dl")).to_contain_text(agent)
        expect(page.locator("#games tr[aria-current=true]")).to_contain_text(f"{agent}/episode")

    expect_folder("spin")
    page.locator("#group").select_option("random")
    page.locator("#games").get_by_role("button", name="Score").click()
    expect(page).to_have_url(re.compile("experiment=random&down=Score"))
    page.reload()
    expect_folder("random")
    page.goto("data:text/plain,elsewhere")
    page.evaluate("history.back()")
    expect_folder("random")
    expect(page.locator("th[aria-sort=descending]")).to_have_text("Score")
    page.evaluate("location.hash = 'experiment=random&game=spin/episode-000003.replay'")
    expect_folder("spin")


def test_tournament_names_winners_and_its_cells_list_their_games(visit, tmp_path):
    (tmp_path / "bad.py").write_text("def agent(observation):\n    raise ValueError\n")
    words = "tournament spin spin autopilot bad.py:agent --games 2 --json -o cup"
    games = json.loads(asteroids(*words.split(), cwd=tmp_path).stdout)["games"]
    page = visit(export(tmp_path / "cup"))
    page.locator("#library").wait_for()
    winners = [(it["winner"] or "nobody") + ", by forfeit" * len(it["forfeits"]) for it in games]
    assert column(page, "Winner") == winners and "spin#2, by forfeit" in winners
    page.get_by_role("group", name="Ranking").get_by_role("button", name="autopilot").click()
    expect(page.locator("#rows-shown")).to_have_text("1 to 6 of 6")
    page.get_by_title("autopilot and bad.py:agent").click()
    expect(page).to_have_url(re.compile("list=autopilot.and"))
    page.reload()
    expect(page.locator("#rows-shown")).to_have_text("1 to 2 of 2")
    assert column(page, "Winner") == ["autopilot, by forfeit"] * 2
    page.get_by_role("button", name="Show all").click()
    expect(page.locator("#rows-shown")).to_have_text("1 to 12 of 12")
    alone = export(tmp_path / "cup" / games[-1]["replay"]).read_text(encoding="utf-8")
    assert f"won by {winners[-1]}</h1>" in alone


def test_suite_result_shows_its_scores_or_why_it_has_none(visit, tmp_path):
    asteroids("suite", "eval", "--agent", "spin", "--episodes", 2, "-o", tmp_path / "result")
    score = json.loads(asteroids("suite", "score", tmp_path / "result", "--json").stdout)
    page = visit(export(tmp_path / "result"))
    expect(page.locator("#suite tbody tr").last).to_contain_text(f"suite{score['score']:.3f}")
    page.locator("#library").wait_for()
    page.locator("#suite").get_by_role("button", name="Fog-v0").click()
    expect(page.get_by_role("combobox", name="Experiment")).to_have_value("Fog-v0")
    assert column(page, "Game") == ["Fog-v0/episode-000000", "Fog-v0/episode-000001"]
    page.locator("#link").click()
    expect(page.locator("#play")).to_have_text("Play")
    expect(page.locator("#verdict")).to_contain_text("Fog-v0/episode-000000.replay")
    (tmp_path / "result/Ice-v0/episode-000001.replay").unlink()
    page = visit(export(tmp_path / "result", status=1))
    expect(page.locator("#suite")).to_contain_text("episode 1 is missing")
    assert str(tmp_path) not in (tmp_path / "result.html").read_text(encoding="utf-8")


def test_tournament_shows_its_ranking(visit, tmp_path):
    words = ["tournament", "spin", "autopilot", "--games", 4, "--json", "-o", tmp_path / "cup"]
    ranking = json.loads(asteroids(*words).stdout)["ranking"]
    page = visit(export(tmp_path / "cup"))
    names = page.get_by_role("group", name="Ranking").locator("td:nth-child(2)")
    expect(names).to_have_text([it["agent"] for it in ranking])
    expect(page.locator("#seat option")).to_have_text(["0: spin", "1: autopilot"])
    for name in ("Return", "Score", "Ships lost", "Accuracy"):
        assert {len(cell.split(", ")) for cell in column(page, name)} == {2}
    (tmp_path / "cup/episode-000002.replay").unlink()
    page = visit(export(tmp_path / "cup", status=1))
    expect(page.locator("#tournament")).to_contain_text("episode-000002.replay is missing")


def test_train_leaves_a_page_with_its_curve(visit, tmp_path):
    from asteroids_rl.train import train

    small = {"num_envs": 8, "minibatch": 64, "hidden": 8}
    page = visit(
        train(steps=1, rules=SHORT, hyperparameters=small, output=tmp_path) / "report.html"
    )
    expect(page.locator("#rows-shown")).to_have_text("1 to 20 of 32")
    assert page.locator("img.curve").evaluate("it => it.naturalWidth") > 0


def test_notebook_shows_several_players_and_without_frames_their_pictures(visit, result, tmp_path):
    cells = result._repr_html_() + result.replays[3]._repr_html_()
    (tmp_path / "live.html").write_text(f"<meta charset=utf-8>{cells}", encoding="utf-8")
    page = visit(tmp_path / "live.html")
    report, replay = page.frame_locator("iframe >> nth=0"), page.frame_locator("iframe >> nth=1")
    expect(report.locator("#rows-shown")).to_have_text("1 to 20 of 25")
    expect(replay.locator("#verdict")).to_contain_text(f"gives {result.scores[3]} points")
    replay.get_by_label("One tick forward").click()
    expect(replay.locator("#play")).to_have_text("Play")
    expect(report.locator("#play")).to_have_text(re.compile("Pause|Again"))

    (tmp_path / "static.html").write_text(
        re.sub(r"(?s)<iframe.*?</iframe>", "", cells), encoding="utf-8"
    )
    pictures = visit(tmp_path / "static.html").locator("img")
    assert pictures.evaluate_all("all => all.map(it => it.naturalWidth)") == [384, 384]
