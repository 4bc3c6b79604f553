import pytest

from browser import Page


@pytest.fixture
def page(server, tmp_path):
    with Page(server.url, tmp_path) as opened:
        yield opened
