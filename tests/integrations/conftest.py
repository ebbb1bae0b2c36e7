"""These tests run the real libraries that requirements.txt lists."""

import os
import secrets

# Tests share few cores, and Ray's workers inherit this.
os.environ["OMP_NUM_THREADS"] = "1"
# Otherwise Ray would make a token in the home folder.
os.environ["RAY_AUTH_TOKEN"] = secrets.token_hex(32)
