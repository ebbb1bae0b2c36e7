import array
import shutil
import signal
import subprocess

import pytest

LEFT, RIGHT, THRUST, FIRE = 1, 2, 4, 8


@pytest.fixture
def safe_rules(tmp_path):
    """Enough ships that no game ends by itself, however slow the machine."""
    (tmp_path / "safe.toml").write_text("ships = 99\n")
    return ["--rules", "safe.toml"]


def test_game_is_recorded_with_the_keys_that_were_pressed(desktop, display, safe_rules):
    window = desktop.open("play", "--seed", "1", *safe_rules)
    assert window.uses_vulkan() == (display == "wayland-vulkan")
    path = window.record("Return")
    desktop.xdotool("key space")
    window.play_on(path)
    desktop.xdotool("keydown Left keydown w")
    window.play_on(path)
    desktop.xdotool("keyup Left keyup w key p key q")
    assert window.exit_status() == 0
    assert path.parent == desktop.folder / ".local/share/asteroids-rl/replays"
    assert desktop.info(path)["seed"] == "1"
    inputs = desktop.inputs(path)
    assert inputs.index(FIRE) < inputs.index(LEFT | THRUST)
    assert set(inputs) <= {0, FIRE, LEFT, THRUST, LEFT | THRUST}


def test_two_people_and_a_python_agent_play_one_game(desktop):
    (desktop.folder / "three.toml").write_text("players = 3\nships = 99\n")
    (desktop.folder / "bot.py").write_text("def bot(observation):\n    return 1\n")
    window = desktop.open(
        "play", "--rules", "three.toml", "--seats", "0,2", "--opponent", "bot.py:bot"
    )
    path = window.record("space")
    desktop.xdotool("keydown a keydown Return")
    window.play_on(path)
    desktop.xdotool("key p key q keyup a keyup Return")
    assert window.exit_status() == 0
    assert desktop.info(path)["metadata"]["agents"] == ["person", "bot.py:bot", "person"]
    assert [LEFT, FIRE, FIRE] in desktop.inputs(path)


def test_attract_mode_moves_and_records_nothing(desktop):
    window = desktop.open("play")
    first = desktop.pixels()
    desktop.wait_for(lambda: desktop.pixels() != first, "the rocks to move")
    desktop.xdotool("key Escape")
    assert window.exit_status() == 0
    assert not list(desktop.folder.rglob("*.replay"))


def test_losing_focus_pauses_and_lets_go_of_the_keys(desktop, safe_rules):
    window = desktop.open("play", *safe_rules)
    path = window.record("Return")
    desktop.xdotool("keydown Right")
    window.play_on(path)
    root = desktop.run(*["xdotool", "search", "--maxdepth", "0", "--name"], "").strip()
    desktop.xdotool(
        f"mousemove 899 799 windowfocus {root} keyup Right windowfocus --sync {window.id}"
    )
    # P would pause a game that was still running.
    desktop.xdotool("key p")
    window.play_on(path)
    desktop.xdotool("key p key q")
    assert window.exit_status() == 0
    inputs = desktop.inputs(path)
    assert RIGHT in inputs
    assert inputs[-1] == 0


def test_game_outlasts_a_storm_of_resizes(desktop, safe_rules):
    window = desktop.open("play", *safe_rules)
    path = window.record("Return")
    sizes = [(300 + step * 7 % 500, 300 + step * 11 % 400) for step in range(300)] + [(900, 800)]
    desktop.xdotool(" ".join(f"windowsize {window.id} {w} {h} sleep 0.004" for w, h in sizes))
    window.play_on(path)
    backdrop = bytes([31, 20, 17])
    desktop.wait_for(lambda: desktop.pixels()[-4:-1] == backdrop, "the far corner to be drawn")
    desktop.xdotool("key p key q")
    assert window.exit_status() == 0


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_finishes_the_recording(desktop, safe_rules, name):
    window = desktop.open("play", "--record", "mine.replay", *safe_rules)
    path = window.record("space")
    window.play_on(path)
    window.process.send_signal(signal.Signals[name])
    assert window.exit_status() == 128 + signal.Signals[name]
    assert path.name == "mine.replay"
    assert len(desktop.inputs(path)) >= 60


def test_killed_game_leaves_its_beginning(desktop, safe_rules):
    window = desktop.open("play", *safe_rules)
    path = window.record("space")
    window.play_on(path)
    window.process.kill()
    window.exit_status()
    info = desktop.info(path)
    assert info["ticks"] >= 60
    assert not info["complete"]


def test_sound_reaches_a_sound_server(desktop):
    desktop.need(shutil.which("pulseaudio") and shutil.which("parec"), "pulseaudio")
    modules = ["-L", "module-null-sink norewinds=1", "-L", "module-native-protocol-unix"]
    desktop.spawn("pulseaudio", "-n", "--exit-idle-time=-1", *modules)
    desktop.wait_for(lambda: "null" in desktop.run("pactl", "info", check=False), "the server")
    listen = "parec --device=null.monitor --format=s16ne --latency-msec=30 --raw heard.raw"
    desktop.spawn(*listen.split())
    desktop.open("play").record("Return")

    def loudest():
        heard = (desktop.folder / "heard.raw").read_bytes()
        return max(array.array("h", heard[: len(heard) // 2 * 2]), default=0)

    desktop.wait_for(lambda: loudest() > 4000, "the thump")


def refusal(env, *arguments):
    command = ["asteroids", *arguments]
    done = subprocess.run(
        command, env=env, cwd=env["HOME"], capture_output=True, text=True, timeout=60
    )
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1), done.stderr
    return done.stderr


@pytest.mark.parametrize("arguments", [["play"], ["watch", "--agent", "random"]])
def test_missing_display_is_named_in_one_line(bare_env, arguments):
    assert "DISPLAY" in refusal(bare_env, *arguments)


def test_seat_that_the_game_lacks_is_refused_before_a_window_opens(bare_env):
    assert "from 0 to 1, not 2" in refusal(bare_env, "play", "--env", "Duel-v0", "--seats", "0,2")


def test_unwritable_recording_is_refused_before_the_game(desktop):
    assert "nowhere/mine.replay" in refusal(desktop.env, "play", "--record", "nowhere/mine.replay")
