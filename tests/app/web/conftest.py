import pytest
from serving import served


@pytest.fixture(scope="session")
def address():
    with served() as url:
        yield url
