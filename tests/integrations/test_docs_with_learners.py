"""The manual's pages that need these libraries."""

import pytest
from helpers import PAGES, follow, needs_learners


@pytest.mark.parametrize("page", [page for page in PAGES if needs_learners(page)])
def test_everything_on_the_page_runs(page, tmp_path):
    follow(page, tmp_path)
