import pytest

from interop.conftest import pem, serve, server  # noqa: F401
from treegame import Client


@pytest.fixture(scope="module")
def client():
    with Client.local() as client:
        yield client
