import pytest

from tests.api.client import Api
from tests.api.world import build


@pytest.fixture(scope="module")
def api(session_stack):
    client = Api(session_stack)
    with client.http:
        yield client


@pytest.fixture(scope="module")
def world(session_stack):
    return build(session_stack)
