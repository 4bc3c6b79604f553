import pytest

pytest.register_assert_rewrite("harness", "batches", "workers")

import harness  # noqa: E402


def pytest_configure(config):
    harness.backend = config.getoption("--backend")


@pytest.fixture(scope="session")
def shared_server():
    with harness.Server("--workers", 1) as running:
        yield running


@pytest.fixture
def server(shared_server):
    """One server for all tests that need no flags of their own. Pytest shows its log when a test fails."""
    start = len(shared_server.log())
    yield shared_server
    print(shared_server.log()[start:], end="")
