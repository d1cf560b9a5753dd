import os
from pathlib import Path

import pytest

from helpers import mottled, write


def pytest_configure(config):
    config.addinivalue_line("markers", "unsanitized: measures memory or builds packages, so not under ASan")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["HORSEMAT_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def in_a_fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def shared():
    if not os.environ.get("HORSEMAT_SHARED"):
        pytest.skip("HORSEMAT_SHARED does not name the folder of third-party files")
    return Path(os.environ["HORSEMAT_SHARED"])


@pytest.fixture(autouse=True)
def validation_layers_say_nothing(caplog):
    yield
    assert not [
        each.getMessage() for each in caplog.get_records("call") if each.getMessage().startswith("Validation")
    ]


@pytest.fixture
def wood(in_a_fresh_folder):
    return write("in/wood.png", mottled(150, 100, 50))
