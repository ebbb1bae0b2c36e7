"""The ``asteroids`` command, the pytest plugin, and what runs a Python agent.

They are outside ``asteroids_rl`` because importing that must import Gymnasium, to register the ids.
That takes longer than most commands and bots do, and pytest loads every plugin on every run.
"""
