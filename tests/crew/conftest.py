import pytest

from tests.crew.bench import Bench


@pytest.fixture
def bench(repo):
    return Bench(repo.path)
