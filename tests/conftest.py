import contextlib
import os
from pathlib import Path

import pytest

from helpers import mottled, write


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: run by `make test-slow`, and not by `make test`")
    config.addinivalue_line(
        "markers",
        "unsanitized: measures memory, builds packages or mostly runs other programs, so not under ASan",
    )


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


@pytest.fixture(scope="session")
def has_links(tmp_path_factory):
    """Wine makes none, and nor does Windows outside its developer mode."""
    link = tmp_path_factory.mktemp("probe") / "link"
    with contextlib.suppress(OSError):
        link.symlink_to(".")
    return link.is_symlink()


@pytest.fixture(autouse=True)
def links_and_pipes_or_skip(in_a_fresh_folder, has_links, monkeypatch):
    """Skip a test at the point where it makes a kind of file that the system lacks."""
    if not has_links:
        monkeypatch.setattr(os, "symlink", lambda *_, **__: pytest.skip("needs symbolic links"))
    if not hasattr(os, "mkfifo"):
        monkeypatch.setattr(
            os, "mkfifo", lambda *_: pytest.skip("needs named pipes in folders"), raising=False
        )
