"""The manual against the product."""

import re
import shlex

import pytest
from helpers import ROOT, asteroids, python

from asteroids_rl import Rules


def blocks(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/environments.md",
        "docs/from-ale.md",
        "docs/custom-rules.md",
        "docs/replays.md",
        "docs/training.md",
        "docs/agents.md",
    ],
)
def test_python_on_the_page_runs(page, tmp_path):
    (tmp_path / "mine.toml").write_text(blocks("docs/custom-rules.md", "toml")[0])
    assert blocks(page, "python")
    result = python("-c", "\n".join(blocks(page, "python")), cwd=tmp_path)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("page", ["docs/replays.md", "docs/custom-rules.md"])
def test_commands_on_the_page_run(page, tmp_path):
    (tmp_path / "mine.toml").write_text(blocks("docs/custom-rules.md", "toml")[0])
    for line in "".join(blocks(page, "sh")).splitlines():
        command, _, output = line.partition("#")[0].partition(">")
        result = asteroids(*shlex.split(command)[1:], cwd=tmp_path)
        assert result.returncode == 0, (line, result.stderr)
        if output:
            (tmp_path / output.strip()).write_text(result.stdout)


def test_rule_files_on_the_page_are_valid():
    first, second = (Rules.from_toml(text) for text in blocks("docs/custom-rules.md", "toml"))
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
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), (page.name, target)
