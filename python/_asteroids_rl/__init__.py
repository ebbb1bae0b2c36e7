"""The entry points: the ``asteroids`` command and the pytest plugin.

They are outside ``asteroids_rl`` because importing that must import Gymnasium, to register the ids.
That takes longer than most commands do, and pytest loads every installed plugin on every run.
"""
