"""`render_mode="human"`. A process gets one event loop, so each test is a process of its own."""

import subprocess
import sys
import textwrap

PRELUDE = """
import os, threading, time
import gymnasium as gym, asteroids_rl

def opened():
    env = gym.make("AsteroidsRL/Classic-v0", render_mode="human")
    env.reset(seed=1)
    env.step(0)
    return env

def failure():
    try:
        opened()
    except Exception as error:
        return str(error)

def hold():
    print("holding", flush=True)
    input()
"""


def run(desktop, script):
    desktop.run(sys.executable, "-c", PRELUDE + textwrap.dedent(script))


def holds(desktop, script):
    """Yields at each `hold()` in the script, which must then end well."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    process = desktop.spawn(sys.executable, "-c", PRELUDE + textwrap.dedent(script), **pipes)
    for _ in process.stdout:
        yield
        print(file=process.stdin, flush=True)
    process.communicate()
    assert process.returncode == 0


def test_windows_open_close_and_open_again_in_one_process(desktop):
    script = """
        first = opened(); hold()
        first.close(); hold()
        second = opened(); hold()
        many = gym.make_vec("AsteroidsRL/Classic-v0", num_envs=4, render_mode="human")
        many.reset(seed=1); hold()
        second.close(); hold()
    """
    for _, count in zip(holds(desktop, script), [1, 0, 1, 2, 1], strict=True):
        desktop.wait_for(lambda count=count: len(desktop.windows()) == count, f"{count} windows")


def test_env_goes_on_after_the_user_closes_its_window(desktop):
    script = """
        env = opened(); hold()
        for _ in range(10):
            env.step(0)
        hold()
    """
    steps = holds(desktop, script)
    next(steps)
    desktop.xdotool(f"windowfocus --sync {desktop.windows()[0]} key Escape")
    for _ in steps:
        desktop.wait_for(lambda: not desktop.windows(), "the window to close")


def test_steps_are_shown_no_faster_than_real_time(desktop):
    script = """
        start = time.monotonic()
        env = opened()
        for _ in range(15):
            env.step(0)
        assert time.monotonic() - start >= 1
    """
    run(desktop, script)


def test_window_opens_once_a_missing_display_is_there(desktop):
    script = """
        display = os.environ.pop("DISPLAY")
        assert "no display" in failure() and "no display" in failure()
        os.environ["DISPLAY"] = display
        opened()
    """
    run(desktop, script)


def test_failed_connection_gives_the_same_error_again(desktop):
    script = """
        os.environ["WAYLAND_DISPLAY"] = "absent"
        first = failure()
        assert "compositor" in first and failure() == first
    """
    run(desktop, script)


def test_windows_belong_to_the_thread_that_opened_the_first(desktop):
    script = """
        failures = []
        thread = threading.Thread(target=lambda: failures.append(failure()))
        thread.start(); thread.join()
        assert failures == [None] and "thread" in failure()
    """
    run(desktop, script)


def test_forked_child_is_refused_and_leaves_its_parent_working(desktop):
    script = """
        env = opened()
        if not (child := os.fork()):
            os._exit("forked" not in failure())
        assert os.waitpid(child, 0)[1] == 0
        env.step(0)
    """
    run(desktop, script)
