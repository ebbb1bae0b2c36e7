"""``python -m asteroids_rl`` is the ``asteroids`` command."""

from _asteroids_rl.command import main

if __name__ == "__main__":
    main()
