import pytest

pytest.register_assert_rewrite("harness", "engine")

import engine  # noqa: E402
import images  # noqa: E402


@pytest.fixture(scope="session", autouse=True)
def docker_engine():
    if not engine.answers():
        pytest.skip("no Docker engine answers")
    yield
    images.remove_unused()
