"""A private X server, and the `asteroids` command in a real window on it."""

import json
import os
import shutil
import struct
import subprocess
import sys
import time
from pathlib import Path

import pytest

PATIENCE_SECONDS = 60


def need(available, what):
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"window tests need {what}")


def wait_for(condition, what):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return result


class Desktop:
    """An X server with no window manager, and a home folder with nothing in it."""

    need = staticmethod(need)
    wait_for = staticmethod(wait_for)

    def __init__(self, folder, env):
        self.folder, self.env, self.processes = folder, env, []
        self.window_filter = ["--name", "Asteroids"]
        reader, writer = os.pipe()
        options = f"-displayfd {writer} -screen 0 900x800x24 -nolisten tcp -noreset -fbdir ."
        self.spawn("Xvfb", *options.split(), pass_fds=[writer])
        os.close(writer)
        with os.fdopen(reader) as number:
            self.env["DISPLAY"] = f":{int(number.readline())}"

    def spawn(self, *command, **options):
        process = subprocess.Popen(command, env=self.env, cwd=self.folder, text=True, **options)
        self.processes.append(process)
        return process

    def close(self):
        for process in reversed(self.processes):
            process.terminate()
            try:
                process.communicate(timeout=5)
            except subprocess.TimeoutExpired:
                process.kill()

    def run(self, *command, check=True):
        words = [str(word) for word in command]
        done = subprocess.run(
            words, env=self.env, cwd=self.folder, text=True, capture_output=True, timeout=60
        )
        assert done.returncode == 0 or not check, done.stdout + done.stderr
        return done.stdout

    def xdotool(self, command):
        return self.run("xdotool", *command.split())

    def windows(self):
        search = ["xdotool", "search", "--onlyvisible", *self.window_filter]
        return self.run(*search, check=False).split()

    def info(self, path):
        """It may be of a recording that is still incomplete."""
        return json.loads(self.run("asteroids", "info", "--json", path, check=False))

    def inputs(self, path):
        """The input of each tick, from a recording that must verify."""
        self.run("asteroids", "verify", path)
        return [
            json.loads(line)["input"]
            for line in self.run("asteroids", "trace", path).splitlines()[1:]
        ]

    def pixels(self):
        """The screen, as blue, green, red and a spare byte for each pixel."""
        dump = (self.folder / "Xvfb_screen0").read_bytes()
        header = struct.unpack_from(">25I", dump)
        return dump[header[0] + 12 * header[19] :]

    def shows_ship_colour(self):
        return bytes([255, 236, 110]) in self.pixels()

    def open(self, *arguments):
        return Window(self, arguments)


class Window:
    def __init__(self, desktop, arguments):
        self.desktop = desktop
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self.process = desktop.spawn("asteroids", *arguments, **pipes)
        wait_for(lambda: self.is_running() and desktop.shows_ship_colour(), "the first picture")
        (self.id,) = desktop.windows()
        desktop.xdotool(f"windowfocus --sync {self.id}")

    def is_running(self):
        assert self.process.poll() is None, self.process.communicate()
        return True

    def size(self):
        lines = self.desktop.xdotool(f"getwindowgeometry --shell {self.id}").split()
        values = dict(line.split("=") for line in lines)
        return int(values["WIDTH"]), int(values["HEIGHT"])

    def uses_vulkan(self):
        """The software driver's threads last as long as its device does."""
        names = Path(f"/proc/{self.process.pid}/task").glob("*/comm")
        return any(name.read_text().startswith("llvmpipe") for name in names)

    def record(self, key):
        """Presses a key that starts a recording, and returns the path that is printed."""
        self.desktop.xdotool(f"key {key}")
        return self.desktop.folder / self.process.stdout.readline().rstrip("\n")

    def play_on(self, path):
        """Waits until ticks that began after this call are in the file, half a second at a time."""
        ticks = self.desktop.info(path)["ticks"]
        wait_for(lambda: self.desktop.info(path)["ticks"] >= ticks + 60, "the game to go on")

    def exit_status(self):
        _, errors = self.process.communicate(timeout=PATIENCE_SECONDS)
        assert "panicked" not in errors
        return self.process.returncode


@pytest.fixture
def bare_env(tmp_path):
    """An environment with no display, sound server or Vulkan driver."""
    need(sys.platform == "linux", "Linux")
    need(shutil.which("asteroids"), "the asteroids command on PATH")
    folders = dict.fromkeys(["HOME", "XDG_RUNTIME_DIR"], str(tmp_path))
    # The software driver starts no threads where it finds one core.
    vulkan = {"VK_ICD_FILENAMES": str(tmp_path / "no-driver.json"), "LP_NUM_THREADS": "2"}
    return {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", **folders, **vulkan}


@pytest.fixture
def desktop(tmp_path, bare_env):
    for program in ["Xvfb", "xdotool"]:
        need(shutil.which(program), program)
    desktop = Desktop(tmp_path, bare_env)
    yield desktop
    desktop.close()


@pytest.fixture(params=["x11", "wayland-vulkan", "wayland-software"])
def display(request, desktop):
    """Each way to draw. Wayland's compositor fills the X screen, and passes its keys on."""
    if request.param != "wayland-software":
        drivers = [str(path) for path in Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json")]
        need(drivers, "mesa-vulkan-drivers")
        desktop.env["VK_ICD_FILENAMES"] = ":".join(drivers)
    if request.param != "x11":
        need(shutil.which("weston"), "weston")
        options = "--backend=x11-backend.so --use-pixman --shell=kiosk-shell.so --no-config"
        desktop.spawn("weston", *options.split(), "--width=400", "--height=400", "--socket=wayland")
        desktop.window_filter = ["--class", "Weston"]
        wait_for(lambda: (desktop.folder / "wayland").exists(), "the compositor")
        desktop.env["WAYLAND_DISPLAY"] = "wayland"
    return request.param
