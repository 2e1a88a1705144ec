import contextlib
import types

import pytest
import trustme

from replica import Replica


def pytest_collection_modifyitems(items):
    """The test that waits for most of a minute goes first, so that the others can run beside it."""
    items.sort(key=lambda item: item.path.name != "test_silence.py")


@pytest.fixture
def serve():
    """Starts servers with the given flags, which last until the test ends."""
    with contextlib.ExitStack() as stack:
        yield lambda *flags, **options: stack.enter_context(
            Replica("treegame", "serve", *flags, **options)
        )


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture(scope="session")
def pem(tmp_path_factory):
    """Files with an authority, and a certificate of its signing that suits server and client."""
    folder, authority = tmp_path_factory.mktemp("pem"), trustme.CA()
    issued = authority.issue_cert("127.0.0.1")
    blobs = {
        "ca": authority.cert_pem,
        "cert": issued.cert_chain_pems[0],
        "key": issued.private_key_pem,
    }
    for name, blob in blobs.items():
        blob.write_to_path(folder / name)
    files = types.SimpleNamespace(**{name: str(folder / name) for name in blobs})
    files.flags = ["--tls-cert", files.cert, "--tls-key", files.key, "--tls-client-ca", files.ca]
    return files
