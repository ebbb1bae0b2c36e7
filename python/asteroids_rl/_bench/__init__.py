"""``asteroids bench``: times each case beside its yardstick, round after round.

Every round times every case and peer once, so a ratio's two sides meet the same machine load.
"""

import json
import os
import platform
import statistics
import sys
import tempfile
import time
from operator import truediv
from pathlib import Path
from typing import Any

from .. import simd_level
from .._commands import installer
from .cases import Case, Work, our_cases
from .compiled import compiled_cases
from .peers import installed_peers
from .players import player_cases
from .results import result_cases


def run(
    *, rounds: int, seconds: float, all: bool = False, only: str | None = None, json: bool = False
) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        cases = our_cases(Path(scratch)) + player_cases() + compiled_cases()
        cases += result_cases(Path(scratch))
        if only is not None:
            yardsticks = {case.yardstick for case in cases if only in case.name}
            cases = [case for case in cases if only in case.name or case.name in yardsticks]
        elif not all:
            cases = [case for case in cases if case.is_headline]
        if not cases:
            raise ValueError(f"no case's name contains {only!r}; --all lists them")
        needed = {case.yardstick for case in cases}
        peers = [peer for peer in installed_peers() if all or peer.name in needed]
        rates = _measure(peers + cases, rounds, seconds)

    rows = [_row(case, rates) for case in peers + cases]
    machine = {"machine": platform.machine(), "cores": os.cpu_count(), "simd": simd_level()}
    if json:
        _print_json({**machine, "rounds": rounds, "cases": rows})
    else:
        _print_table(machine, rounds, rows, has_peers=bool(peers) or needed == {None})


def _measure(cases: list[Case], rounds: int, seconds: float) -> dict[str, list[float]]:
    rates: dict[str, list[float]] = {case.name: [] for case in cases}
    for index in range(rounds):
        for case in cases:
            if sys.stderr.isatty():
                print(f"\r\033[Kround {index + 1}/{rounds}: {case.name}", end="", file=sys.stderr)
            # Made afresh each time, so that the largest cases are never in memory together.
            rates[case.name].append(_rate(case.prepare(), seconds))
    if sys.stderr.isatty():
        print("\r\033[K", end="", file=sys.stderr)
    return rates


def _rate(work: Work, seconds: float) -> float:
    work()
    done, start = 0, time.perf_counter()
    while not done or time.perf_counter() - start < seconds:
        done += work()
    return done / (time.perf_counter() - start)


def _row(case: Case, rates: dict[str, list[float]]) -> dict[str, Any]:
    rate, theirs = statistics.median(rates[case.name]), rates.get(case.yardstick or "")
    return {
        "name": case.name,
        "per_second": rate,
        "unit": case.unit,
        "yardstick": case.yardstick if theirs else None,
        "ratio": statistics.median(map(truediv, rates[case.name], theirs)) if theirs else None,
    }


def _two_digits(figure: float) -> str:
    """More would be noise."""
    return f"{float(f'{figure:.2g}'):,.10g}"


def _print_json(report: dict[str, Any]) -> None:
    print(json.dumps(report, indent=2))


def _print_table(
    machine: dict[str, Any], rounds: int, rows: list[dict[str, Any]], has_peers: bool
) -> None:
    print("{machine}, {cores} cores, {simd};".format(**machine), f"medians of {rounds} rounds")
    width = max(len(row["name"]) for row in rows)
    for row in rows:
        ratio = f"{_two_digits(row['ratio']):>9}x {row['yardstick']}" if row["ratio"] else ""
        rate = f"{_two_digits(row['per_second']):>13} {row['unit'] + '/s':<13}"
        print(f"{row['name']:<{width}} {rate} {ratio}".rstrip())
    if not has_peers:
        print(f"For ratios to ALE: {installer('bench')}")
