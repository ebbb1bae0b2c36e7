"""Keys, thumbs and small screens."""

import pytest
from pages import (
    PHONE,
    PHONE_ON_ITS_SIDE,
    drop,
    expect,
    expect_tick,
    export,
    flown,
    fly_past,
    game_so_far,
    page_to_play,
    pixels_of,
    settle,
    tick_of,
    wait_past,
)

from asteroids_rl import Agent, Input, evaluate

HIDE = "document.dispatchEvent(new Event('visibilitychange'))"


@pytest.fixture
def watched(visit, tmp_path):
    Agent("spin").record(1).save(tmp_path / "run.replay")
    page = visit(export(tmp_path / "run.replay"), "#tick=100")
    expect_tick(page, 100)
    return page


def middle_of(page, name):
    box = page.get_by_role("button", name=name, exact=True).bounding_box()
    return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}


def expect_on_screen(page, *selectors):
    for selector in selectors:
        expect(page.locator(selector)).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def test_keys_still_work_after_a_click_on_any_control(watched):
    page = watched
    for control in [
        "#download",
        "#sound",
        "[data-taps=PageDown]",
        "#timeline",
        "text=Hit circles",
        "summary",
        "#full-screen",
    ]:
        page.locator(control).first.click()
        settle(page)
        tick = tick_of(page)
        page.keyboard.press("a")
        expect_tick(page, max(tick - 300, 0))
        expect(page.locator("#stage")).to_be_focused()
        page.keyboard.press("d")
    page.keyboard.press("Space")
    expect(page.locator("#play")).to_have_text("Pause")


def test_letters_that_a_layout_has_moved_follow_their_labels(watched):
    for code, label in [("KeyS", "o"), ("KeyS", "r")]:
        watched.dispatch_event("#stage", "keydown", {"code": code, "key": label})
    expect(watched.get_by_label("Observation")).to_be_checked()
    expect(watched.locator("#play")).to_have_text("Pause")
    expect(watched.get_by_label("Speed")).to_have_value("8")


def test_game_pauses_and_lets_go_of_its_keys_whenever_they_could_be_lost(visit, tmp_path):
    page = visit(page_to_play(tmp_path), viewport={"width": 500, "height": 600})
    page.get_by_label("Sound").wait_for()
    for lose in [
        lambda: page.locator("#stage").click(button="right"),
        lambda: page.keyboard.press("Meta"),
        lambda: page.evaluate(HIDE),
        lambda: page.evaluate("scrollTo(0, 400)"),
    ]:
        page.keyboard.up("ArrowLeft")
        page.keyboard.down("ArrowLeft")
        page.get_by_label("Sound").click()
        wait_past(page, flown(page) + 1)
        lose()
        expect(page.locator("#pause")).to_have_text("Resume")
    page.locator("#pause").click()
    wait_past(page, flown(page) + 2)
    inputs = game_so_far(page, tmp_path).inputs
    assert (inputs[0], inputs[-1]) == (Input.LEFT, 0)


def test_restart_asks_first(visit, tmp_path):
    page = visit(page_to_play(tmp_path))
    fly_past(page, 3)
    page.get_by_role("button", name="Restart").click()
    expect(page.locator("#pause")).to_have_text("Resume")
    page.get_by_role("button", name="Restart?").click()
    expect(page.locator("#flying")).to_have_attribute("data-tick", "0")


def test_thumb_slides_between_buttons_but_makes_no_jump_in_passing(visit, tmp_path):
    page = visit(page_to_play(tmp_path), **PHONE)
    screen = page.context.new_cdp_session(page)
    left, right, thrust, fire, jump = (
        middle_of(page, name) for name in ["Turn left", "Turn right", "Thrust", "Fire", "Jump"]
    )
    seam = {**fire, "x": (thrust["x"] + fire["x"]) / 2}
    for kind, thumbs in [
        ("touchStart", [left, fire]),
        ("touchMove", [right, seam]),
        ("touchMove", [right, jump]),
        ("touchEnd", []),
    ]:
        points = [{**thumb, "id": number} for number, thumb in enumerate(thumbs)]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        settle(page)
        wait_past(page, flown(page) + 2)
    expect(page.locator("#restart")).to_be_hidden()
    inputs = list(game_so_far(page, tmp_path).inputs)
    held = [Input.LEFT | Input.FIRE, Input.RIGHT | Input.THRUST | Input.FIRE, Input.RIGHT, 0]
    assert [it for it in dict.fromkeys(inputs) if it in held] == held
    assert not any(it & Input.HYPERSPACE for it in inputs)


def test_phone_is_offered_only_the_controls_of_its_task_and_no_keys(visit, tmp_path):
    path, white, counts = page_to_play(tmp_path, "--env", "Dodge-v0"), [236, 241, 250], []
    for has_touch in [False, True]:
        page = visit(
            path, **{**PHONE, "has_touch": has_touch, "is_mobile": has_touch}, device_scale_factor=3
        )
        page.locator("#library").wait_for()
        counts.append(pixels_of(page, white))
    assert counts[1] < counts[0] - 300, "the card has no keys on it"
    expect(page.locator(".pad button:visible")).to_have_text(["←", "→", "↑"])
    expect(page.locator("#keys")).to_be_hidden()


@pytest.mark.parametrize(
    "screen", [PHONE, PHONE_ON_ITS_SIDE, {}], ids=["upright", "on its side", "720p"]
)
def test_picture_fits_on_the_screen_with_its_buttons_and_messages(visit, tmp_path, screen):
    evaluate("random", "Duel-v0", episodes=2, output=tmp_path / "games")
    page = visit(export(tmp_path / "games"), **screen)
    page.locator("#library").wait_for()
    page.locator("[data-cause]").first.click()
    expect_on_screen(page, "#stage", "#tour", "#play", *([] if screen else ["#verdict"]))
    assert page.locator("#death").bounding_box()["height"] < 50
    drop(page, {"notes.txt": b"hello"})
    expect_on_screen(page, "#complaints li")
    page.get_by_label("Dismiss").click()
    page.get_by_role("button", name="New game").click()
    expect_on_screen(page, "#stage", "#pause", *(["#left-pad", "#right-pad"] if screen else []))
    assert page.locator("#stage").bounding_box()["width"] > 280
