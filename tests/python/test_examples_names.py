"""People copy the examples, so those use only names that the manual gives."""

import ast
import re

import pytest
from helpers import PAGES, ROOT

EXAMPLES = sorted([*ROOT.glob("examples/*.py"), *ROOT.glob("tests/released/*/examples/*.py")])
MANUAL = "".join((ROOT / page).read_text(encoding="utf-8") for page in PAGES)


def names_of_ours(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.Attribute):
            yield ast.unparse(node)


def undocumented(source):
    """Modules of ours that the manual never names, and private names of any kind."""
    for name in names_of_ours(source):
        package, *parts = name.split(".")
        is_hidden = package == "asteroids_rl" and not all(map(is_code_in_manual, parts))
        if is_hidden or any(re.match(r"_[^_]", part) for part in parts):
            yield name


def is_code_in_manual(word):
    return re.search(rf"(`|\w\.|import (\w+, )*){word}\b(?![/-])", MANUAL)


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: "/".join(path.parts[-3:]))
def test_example_uses_only_documented_names(path):
    assert list(undocumented(path.read_text(encoding="utf-8"))) == []


def test_the_trainers_internals_are_not_documented_names():
    source = "from asteroids_rl.train.networks import StateNetwork\nenv._batch"
    assert len(list(undocumented(source))) == 2
