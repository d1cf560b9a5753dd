"""The paths in diagnostics."""

from pathlib import Path

import horsemat as hm
from horsemat._base.diagnostic import with_display_paths


def test_only_paths_that_start_with_the_working_folder_are_made_relative():
    here = Path.cwd().as_posix()
    message = f'{here}/a.png is "{here}/b.png", not "/mnt{here}/c.png" or textures{here}/d.png'
    (found,) = with_display_paths(
        [hm.Diagnostic(code="x", severity="error", file=f"{here}/m", message=message)]
    )
    assert found.file == "m"
    assert found.message == f'a.png is "b.png", not "/mnt{here}/c.png" or textures{here}/d.png'
