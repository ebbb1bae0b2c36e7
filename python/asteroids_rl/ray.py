"""Starts Ray so that it talks to nothing but this machine, or to the cluster that you name."""

import os
import pkgutil
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import ray

__all__ = ["join", "local_nodes", "start_local"]

CONNECT_SECONDS = 5
_CONSTANTS = "ray._private.ray_constants"


def _private(owner: str, name: str) -> Any:
    """The module or class ``owner``, if it still has ``name``."""
    try:
        found = pkgutil.resolve_name(owner)
        getattr(found, name)
    except (ImportError, AttributeError):
        raise RuntimeError(
            f"Ray {ray.__version__} has no {owner}.{name}, which asteroids-rl needs to keep it "
            "from contacting outside addresses. Ray was not started: use Ray 2.61, or a later "
            "asteroids-rl"
        ) from None
    return found


@contextmanager
def _replaced(owner: Any, name: str, value: object) -> Iterator[None]:
    earlier = getattr(owner, name, None)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, earlier)


def _turn_off(variable: str, constant: str) -> None:
    """For a variable that Ray reads into ``constant`` as it is imported, which it has been."""
    os.environ[variable] = "0"
    setattr(_private(_CONSTANTS, constant), constant, False)


def _stop_outside_calls() -> None:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    # Despite its name, this works everywhere. With it on, Ray learns its own address by connecting
    # a socket to a public DNS server, and then listens on every interface.
    _turn_off("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "ENABLE_RAY_CLUSTER")


@contextmanager
def local_nodes() -> Iterator[dict[str, Any]]:
    """Ray nodes that start in this block, with the options that it gives, stay on loopback."""
    _stop_outside_calls()
    # Even with the dashboard and usage statistics off, Ray starts the dashboard's process, which
    # asks three clouds' metadata servers where it is running. No setting prevents that.
    node = _private("ray._private.node.Node", "start_api_server")
    with _replaced(node, "start_api_server", lambda *_, **__: None):
        # Finding a TPU would lead to Google's metadata server.
        yield {"include_dashboard": False, "resources": {"TPU": 0}}


def start_local(**options: Any) -> None:
    """``ray.init(**options)`` for a new cluster on this machine's loopback interface.

    It has no dashboard, sends no usage statistics, and asks no cloud for its metadata.
    """
    # Under `uv run`, Ray would copy the working folder and install it again for its workers.
    _turn_off("RAY_ENABLE_UV_RUN_RUNTIME_ENV", "RAY_ENABLE_UV_RUN_RUNTIME_ENV")
    with local_nodes() as private:
        private["resources"] |= options.pop("resources", {})
        ray.init(address="local", **private, **options)


def join(address: str, **options: Any) -> None:
    """``ray.init`` for the cluster at HOST:PORT or "auto". Fails at once if nothing listens."""
    _stop_outside_calls()
    if address == "auto":
        address = os.environ.get("RAY_ADDRESS") or address
    if address != "auto":
        _require_listener(address)
    # Ray need not wait minutes for a cluster that is still starting. If these two names move, a
    # failure only takes longer.
    constants = pkgutil.resolve_name(_CONSTANTS)
    with (
        _replaced(constants, "NUM_REDIS_GET_RETRIES", 1),
        _replaced(constants, "GCS_SERVER_REQUEST_TIMEOUT_SECONDS", CONNECT_SECONDS),
    ):
        ray.init(address=address, **options)


def _require_listener(address: str) -> None:
    host, _, port = address.rpartition(":")
    if not host or "/" in host or not port.isdecimal() or int(port) > 65535:
        raise ValueError(f'a Ray address is HOST:PORT, "auto" or "local", not {address!r}')
    try:
        socket.create_connection((host.strip("[]"), int(port)), CONNECT_SECONDS).close()
    except OSError as error:
        raise ConnectionError(f"no Ray cluster at {address}: {error.strerror or error}") from None
