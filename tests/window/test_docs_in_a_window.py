"""The commands in the manual and in --help that open a window."""

import shlex

import pytest
from helpers import OPENS_A_WINDOW, PAGES, examples_in_help, steps, subcommands, supply_files

COMMANDS = {
    *(text for page in PAGES for _, text in steps(page)),
    *(text for name in ["", *subcommands()] for text in examples_in_help(*name.split())),
}


@pytest.mark.parametrize("command", sorted(filter(OPENS_A_WINDOW.match, COMMANDS)))
def test_command_shows_the_game_and_quits(desktop, command):
    supply_files(command, desktop.folder)
    window = desktop.open(*shlex.split(command)[1:])
    desktop.xdotool("key q")
    assert window.exit_status() == 0
