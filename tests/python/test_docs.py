"""The manual and --help against the product. tests/window and tests/integrations run the rest."""

import os
import re
import shutil

import pytest
from helpers import (
    NOT_RUN,
    OPENS_A_WINDOW,
    PAGES,
    ROOT,
    examples_in_help,
    follow,
    help_of,
    needs_learners,
    run_command,
    steps,
    subcommands,
    supply_files,
)

from asteroids_rl import Rules


def need_ffmpeg_for(texts):
    if any(".mp4" in text for text in texts) and not shutil.which("ffmpeg"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("MP4 needs ffmpeg")


def assert_options_exist(line):
    command = line.split()[1 : 3 if line.startswith("asteroids suite") else 2]
    assert command[0] in subcommands()
    for option in re.findall(r" (--?[a-z][\w-]*)", line):
        assert re.search(rf" {option}[ ,]", help_of(*command)), (command, option)


@pytest.mark.parametrize("page", [it for it in PAGES if steps(it) and not needs_learners(it)])
def test_everything_on_the_page_runs(page, tmp_path):
    need_ffmpeg_for(text for _, text in steps(page))
    follow(page, tmp_path)


@pytest.mark.parametrize("command", ["", *subcommands()])
def test_examples_in_help_run(command, tmp_path):
    examples = examples_in_help(*command.split())
    assert all(example.startswith(f"asteroids {command}") for example in examples)
    need_ffmpeg_for(examples)
    for example in examples:
        assert_options_exist(example)
        if example.startswith("asteroids train"):
            assert ("sh", example) in steps("docs/training.md"), "too slow to run twice"
        elif not example.startswith(NOT_RUN) and not OPENS_A_WINDOW.match(example):
            supply_files(example, tmp_path)
            run_command(example, tmp_path)


@pytest.mark.parametrize(
    "command", [*subcommands(), "suite train", "suite eval", "suite score", "suite compare"]
)
def test_help_describes_every_option(command):
    options = re.findall(
        r"(?m)^ +((?:-\w, )?--\S+(?: <[\w=,]+>)?|[<[][A-Z]\S+)(.*)", help_of(*command.split())
    )
    assert options and [name for name, text in options if not re.match(r" +\w", text)] == []


def test_commands_in_prose_have_the_options_that_they_name():
    text = "".join((ROOT / page).read_text(encoding="utf-8") for page in PAGES)
    for line in re.findall(r"`(asteroids \w[^`]*)`", text):
        assert_options_exist(line)


def test_rule_files_on_the_page_mean_what_they_say():
    files = [text for language, text in steps("docs/custom-rules.md") if language == "toml"]
    first, second = map(Rules.from_toml, files)
    assert (first.small_rock_max_speed, second.rocks[0]["size"]) == (80, "small")


def test_rule_book_gives_the_presets_numbers():
    text = (ROOT / "docs" / "rules.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| \d+ \| `(\w+)` \| (\S+) \| (\S+) \|", text, re.MULTILINE)
    assert [row[0] for row in rows] == list(Rules().to_dict())
    for column, preset in [(1, "classic"), (2, "arcade")]:
        assert Rules.from_toml("\n".join(f"{row[0]} = {row[column]}" for row in rows)) == Rules(
            preset
        )


def test_links_lead_somewhere():
    for page in (ROOT / page for page in PAGES):
        for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), (page.name, target)
