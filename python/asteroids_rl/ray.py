"""Starts Ray so that it talks to nothing but this machine, or to the cluster that you name."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest import mock

import ray
from ray._private import ray_constants, services
from ray._private.node import Node

__all__ = ["join", "local_nodes", "start_local"]

CONNECT_SECONDS = 5


def _stop_outside_calls() -> None:
    """The variables are for the processes that Ray starts; this one has read them already."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    # Despite its name, this works everywhere. With it on, Ray learns its own address by connecting
    # a socket to a public DNS server, and then listens on every interface.
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    ray_constants.ENABLE_RAY_CLUSTER = False


@contextmanager
def local_nodes() -> Iterator[dict[str, Any]]:
    """Ray nodes that start in this block, with the options that it gives, stay on loopback."""
    _stop_outside_calls()
    # Even with the dashboard and usage statistics off, Ray starts the dashboard's process, which
    # asks three clouds' metadata servers where it is running. No setting prevents that.
    with mock.patch.object(Node, "start_api_server"):
        # Finding a TPU would lead to Google's metadata server.
        yield {"include_dashboard": False, "resources": {"TPU": 0}}


def start_local(**options: Any) -> None:
    """``ray.init(**options)`` for a new cluster on this machine's loopback interface.

    It has no dashboard, sends no usage statistics, and asks no cloud for its metadata.
    """
    # Under `uv run`, Ray would copy the working folder and install it again for its workers.
    ray_constants.RAY_ENABLE_UV_RUN_RUNTIME_ENV = False
    with local_nodes() as private:
        private["resources"] |= options.pop("resources", {})
        ray.init(address="local", **private, **options)


def join(address: str, **options: Any) -> None:
    """``ray.init`` for the cluster at HOST:PORT or "auto". Fails at once if nothing listens."""
    _stop_outside_calls()
    if address == "auto":
        address = services.get_ray_address_from_environment(address, None)
    host, _, port = address.rpartition(":")
    if not host or "/" in host or not port.isdecimal() or int(port) > 65535:
        raise ValueError(f'a Ray address is HOST:PORT, "auto" or "local", not {address!r}')
    try:
        socket.create_connection((host.strip("[]"), int(port)), CONNECT_SECONDS).close()
    except OSError as error:
        raise ConnectionError(f"no Ray cluster at {address}: {error.strerror or error}") from None
    # Something listens, so Ray need not wait minutes for a cluster that is still starting.
    with mock.patch.multiple(
        ray_constants, NUM_REDIS_GET_RETRIES=1, GCS_SERVER_REQUEST_TIMEOUT_SECONDS=CONNECT_SECONDS
    ):
        ray.init(address=address, **options)
