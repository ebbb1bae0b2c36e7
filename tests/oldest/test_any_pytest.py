"""pytest loads the plugin in every project, however old its pytest is."""

import pytest


def test_plugin_gives_its_fixture(check_golden, tmp_path):
    with pytest.raises(FileNotFoundError, match="no such golden"):
        check_golden("spin", tmp_path / "missing.replay")
