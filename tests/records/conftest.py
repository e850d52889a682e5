import pytest

pytest.register_assert_rewrite("tests.records.shelf")

from tests.records.shelf import Shelf  # noqa: E402


@pytest.fixture
def shelf(repo):
    return Shelf.create(repo)
