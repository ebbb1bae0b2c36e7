"""Sphinx's settings. build.py gives it the pages."""

from asteroids_rl import __version__ as release

project = "asteroids-rl"
extensions = ["myst_parser", "sphinx.ext.autodoc"]

myst_heading_anchors = 3
myst_enable_extensions = ["html_image"]
smartquotes = False

autodoc_member_order = "bysource"
autodoc_mock_imports = ["minari", "ray", "stable_baselines3"]
# The annotations name private aliases, which tell a reader nothing.
autodoc_typehints = "none"
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"{project} {release}"
html_copy_source = False
html_show_copyright = False
