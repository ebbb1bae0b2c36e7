FIRE = 8


def record(desktop, name, seed):
    (desktop.folder / "safe.toml").write_text("ships = 99\n")
    options = f"--agent random --rules safe.toml --max-ticks 6000 --seed {seed} -o {name}"
    desktop.run("asteroids", "record", *options.split())
    return desktop.inputs(name)


def test_seeking_and_taking_over_records_a_replay_that_verifies(desktop):
    watched = record(desktop, "run.replay", 1)
    record(desktop, "ghost.replay", 2)
    window = desktop.open("watch", "run.replay", "--ghost", "ghost.replay")
    width, height = window.size()
    timeline = height * 88 // 100
    desktop.xdotool(f"key space key c mousemove --window {window.id} {width // 5} {timeline}")
    desktop.xdotool(f"mousedown 1 mousemove --window {window.id} {width // 2} {timeline} mouseup 1")
    path = window.record("t")
    desktop.xdotool("keydown space")
    window.play_on(path)
    desktop.xdotool("keyup space key p key q")
    assert window.exit_status() == 0
    tick = desktop.info(path)["metadata"]["takeover_tick"]
    assert abs(tick - 3000) < 30
    inputs = desktop.inputs(path)
    assert inputs[:tick] == watched[:tick]
    assert inputs[tick : tick + 30] == [FIRE] * 30


def test_arrows_step_single_ticks(desktop):
    watched = record(desktop, "run.replay", 1)
    window = desktop.open("watch", "run.replay")
    desktop.xdotool("key space Home d Right Right Right Left")
    path = window.record("t")
    desktop.xdotool("key q")
    assert window.exit_status() == 0
    assert desktop.inputs(path) == watched[:302]


def test_folder_is_listed_and_a_game_opens_from_it(desktop):
    (desktop.folder / "games").mkdir()
    record(desktop, "games/a.replay", 1)
    second = record(desktop, "games/b.replay", 2)
    window = desktop.open("watch", "games")
    desktop.xdotool("key Down Return space o Home d")
    path = window.record("t")
    desktop.xdotool("key q")
    assert window.exit_status() == 0
    assert desktop.inputs(path) == second[:300]


def test_live_agent_can_be_taken_over(desktop):
    recorded = record(desktop, "run.replay", 1)
    window = desktop.open("watch", *["--agent", "random", "--seed", "1", "--rules", "safe.toml"])
    desktop.xdotool("key space Home Right Right")
    path = window.record("t")
    desktop.xdotool("key q")
    assert window.exit_status() == 0
    assert desktop.inputs(path) == recorded[:2]


def test_a_cut_replay_or_ghost_is_shown_but_does_not_pass(desktop):
    record(desktop, "run.replay", 1)
    (desktop.folder / "cut.replay").write_bytes((desktop.folder / "run.replay").read_bytes()[:-5])
    for arguments in (["cut.replay"], ["run.replay", "--ghost", "cut.replay"]):
        window = desktop.open("watch", *arguments)
        desktop.xdotool("key q")
        assert window.exit_status() == 1


def test_python_agent_plays_live_and_its_exception_ends_the_command(desktop):
    (desktop.folder / "bot.py").write_text(
        "import os\ndef bot(observation):\n    return 1 // (not os.path.exists('fail'))\n"
    )
    window = desktop.open("watch", "--agent", "bot.py:bot", "--env", "Arcade-v0")
    desktop.xdotool("key space Home Right Right")
    path = window.record("t")
    (desktop.folder / "fail").touch()
    desktop.xdotool("key Escape key d key d key space")
    assert window.exit_status() == 2
    assert desktop.inputs(path) == [FIRE] * 4, "a takeover starts where the env's step ends"
