"""`--ray`, on clusters that these tests start on loopback."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
import ray
from ray.cluster_utils import Cluster

from asteroids_rl import Agent, Policy, Replay, _cluster, _native, evaluate
from asteroids_rl.ray import join, local_nodes, start_local

COMMAND = [sys.executable, "-m", "asteroids_rl"]


def asteroids(*arguments, cwd):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=120)


def files(folder):
    return {it.relative_to(folder): it.read_bytes() for it in folder.rglob("*") if it.is_file()}


def add_node(cluster, cpus, **options):
    with local_nodes() as private:
        return cluster.add_node(num_cpus=cpus, **private, **options)


@contextmanager
def cluster_with_head(cpus):
    cluster = Cluster()
    # A dead node is noticed in about a second, instead of half a minute.
    checks = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 200}
    try:
        add_node(cluster, cpus, _system_config=checks)
        yield cluster
    finally:
        cluster.shutdown()


class TestOnOneCluster:
    @pytest.fixture(scope="class")
    @staticmethod
    def address():
        with cluster_with_head(2) as cluster:
            yield cluster.address

    def test_eval_of_a_policy_gives_the_local_report_and_files(self, address, tmp_path):
        weights = [[(row * 7 + column) % 5 for column in range(14)] for row in range(160)]
        Policy.from_layers([(weights, [0] * 14)]).save(tmp_path / "policy.npz")
        (tmp_path / "rules.toml").write_text('preset = "arcade"\nships = 2\nlast_wave = 1')
        job = ["eval", "--agent=policy.npz", "--rules=rules.toml", "--max-ticks=900", "--json"]
        here = asteroids(*job, "-o", "here", cwd=tmp_path)
        there = asteroids(*job, "-o", "there", "--ray", address, cwd=tmp_path)
        assert (there.returncode, there.stderr) == (0, "")
        assert json.loads(there.stdout) == json.loads(here.stdout) | {"folder": "there"}
        assert files(tmp_path / "there") == files(tmp_path / "here")

    def test_eval_of_a_python_agent_gives_the_local_report_or_its_traceback(
        self, address, tmp_path
    ):
        (tmp_path / "bot.py").write_text(
            "TURN = 9\ndef spin(observation):\n    return TURN\n"
            "class Broken:\n"
            "    def __init__(self): self.is_first = not hasattr(Broken, 'old')\n"
            "    def __call__(self, _): Broken.old = True; return 1 // self.is_first\n"
        )
        job = [
            "eval",
            "--env",
            "Dodge-v0",
            "--salt",
            "pepper",
            "--episodes",
            9,
            "--json",
            "--agent",
        ]
        here = asteroids(*job, "bot.py:spin", "-o", "here", cwd=tmp_path)
        there = asteroids(*job, "bot.py:spin", "-o", "there", "--ray", address, cwd=tmp_path)
        assert json.loads(there.stdout) == json.loads(here.stdout) | {"folder": "there"}
        assert files(tmp_path / "there") == files(tmp_path / "here")
        failed = asteroids(*job, "bot.py:Broken", "-o", "some", "--ray", address, cwd=tmp_path)
        assert failed.returncode == 2 and 'bot.py", line 6, in __call__' in failed.stderr
        assert files(tmp_path / "some")

    def test_tournament_gives_the_local_report_and_files(self, address, tmp_path):
        (tmp_path / "bot.py").write_text(
            "import os, random\n"
            "def dice(observation):\n    return random.randrange(14)\n"
            "def quits(observation):\n    os._exit(3)\n"
        )
        job = ["tournament", "pretrained", "bot.py:dice", "bot.py:quits", "--env=Teams-v0"]
        job += ["--games=2", "--max-ticks=300", "--salt=pepper", "--move-timeout=100", "--json"]
        here = asteroids(*job, "-o", "here", cwd=tmp_path)
        there = asteroids(*job, "-o", "there", "--ray", address, cwd=tmp_path)
        assert (there.returncode, there.stderr) == (0, "")
        report = json.loads(there.stdout)
        assert report == json.loads(here.stdout) | {"folder": "there"}
        assert [it["forfeits"] for it in report["ranking"]] == [0, 0, 4]
        assert files(tmp_path / "there") == files(tmp_path / "here")

    def test_verify_says_what_the_local_command_says_of_every_kind_of_file(self, address, tmp_path):
        for seed in range(70):
            Agent("random").record(seed, max_ticks=1500).save(tmp_path / f"{seed}.replay")
        data = (tmp_path / "0.replay").read_bytes()
        (tmp_path / "cut.replay").write_bytes(data[:-5])
        (tmp_path / "damaged.replay").write_bytes(data[:-40] + bytes(8) + data[-32:])
        (tmp_path / "empty.replay").touch()
        (tmp_path / "huge.replay").write_bytes(bytes(_cluster.MOST_BYTES_SENT + 1))
        long = Agent("spin").record(1, {"ships": 99, "extra_ship_every": 100}, max_ticks=500_000)
        long.golden().save(tmp_path / "long.replay")
        assert (tmp_path / "long.replay").stat().st_size > _cluster.MOST_BYTES_SENT

        job = ["verify", ".", "missing.replay", "--json"]
        here = asteroids(*job, cwd=tmp_path)
        there = asteroids(*job, "--ray", address, cwd=tmp_path)
        assert (there.returncode, there.stdout, there.stderr) == (2, here.stdout, here.stderr)
        assert {it["status"] for it in json.loads(there.stdout)} == {"ok", "failed", "unreadable"}


@pytest.mark.parametrize("head_cpus", [1, 0])
def test_a_node_killed_in_mid_run_loses_and_repeats_no_episode(head_cpus, tmp_path, monkeypatch):
    """With no CPUs on the head, every task in flight is certain to be lost."""
    here = evaluate("autopilot", "Classic-v0", 200, max_episode_ticks=3000)
    command = "asteroids eval --agent autopilot --env Classic-v0 --episodes 200 --max-ticks 3000"
    writes, write_file = Counter(), _native.write_file

    with cluster_with_head(head_cpus) as cluster:
        doomed = add_node(cluster, 1)

        def write_and_kill(path, data):
            write_file(path, data)
            writes[path] += 1
            if len(writes) == 60:
                cluster.remove_node(doomed, allow_graceful=False)
                if head_cpus == 0:
                    add_node(cluster, 1)

        monkeypatch.setattr(_native, "write_file", write_and_kill)
        places = ["--ray", cluster.address, "-o", str(tmp_path)]
        assert _native.run_command([*command.split(), *places]) == 0
        assert not doomed.any_processes_alive()

    assert list(writes.values()) == [1] * 200
    assert list(map(Replay.load, sorted(tmp_path.glob("*.replay")))) == here.replays


@pytest.mark.parametrize(
    ("send", "number"),
    [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM), (os.killpg, signal.SIGHUP)],
    ids=["ctrl-c", "kill", "closed terminal"],
)
def test_a_local_cluster_stays_on_loopback_and_ends_with_a_signal(tmp_path, send, number):
    job = ["eval", "--agent=autopilot", "--max-ticks=9000", "--episodes=100000", "--ray=local"]
    with subprocess.Popen(
        [*COMMAND, *job, "-o", tmp_path], stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as driver:
        try:
            deadline = time.monotonic() + 120
            while not any(tmp_path.glob("*.replay")):
                assert driver.poll() is None and time.monotonic() < deadline
                time.sleep(0.1)
            family = [psutil.Process(driver.pid), *psutil.Process(driver.pid).children(True)]
            hosts = {it.laddr.ip for process in family for it in process.net_connections()}
            scripts = {Path(word).name for process in family for word in process.cmdline()[:3]}
        finally:
            send(driver.pid, number)
        assert (driver.communicate(timeout=60)[0], driver.returncode) == ("", 128 + number)

    assert hosts and hosts <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    assert "raylet" in scripts and "dashboard.py" not in scripts
    _, alive = psutil.wait_procs(family, timeout=10)
    assert [it for it in alive if it.status() != psutil.STATUS_ZOMBIE] == []
    for path in tmp_path.iterdir():
        Replay.load(path).verify()


@pytest.mark.parametrize(
    "name",
    [
        "ray._private.node.Node.start_api_server",
        "ray._private.node.Node",
        "ray._private.ray_constants.ENABLE_RAY_CLUSTER",
        "ray._private.ray_constants.RAY_ENABLE_UV_RUN_RUNTIME_ENV",
    ],
)
def test_ray_that_has_moved_a_private_name_is_not_started(name, monkeypatch):
    monkeypatch.setattr(ray, "init", lambda **_: pytest.fail("Ray was started"))
    monkeypatch.delattr(name)
    with pytest.raises(RuntimeError, match=f"Ray {ray.__version__} has no {name}"):
        start_local()
    if name.endswith("CLUSTER"):
        with pytest.raises(RuntimeError, match=name):
            join("not an address")


def test_a_port_where_nothing_listens_gets_one_line(tmp_path):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        result = asteroids("eval", "--agent=spin", "--json", "--ray", address, cwd=tmp_path)
    message = f"asteroids: no Ray cluster at {address}: Connection refused\n"
    assert (result.returncode, result.stdout, result.stderr) == (2, "", message)


@pytest.mark.parametrize("address", ["", "6379", "localhost", "localhost:port", "localhost:99999"])
def test_a_malformed_address_is_refused(address):
    with pytest.raises(ValueError, match="HOST:PORT"):
        _cluster.verify(address, [])
