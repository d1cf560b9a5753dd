"""Write the built-in shaders, and a hash of all sources, as C: embed.py SHADERS SOURCES OUTPUT"""

import hashlib
import sys
from pathlib import Path


def files_under(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def generate(folder: Path, sources: Path) -> str:
    files = files_under(folder)
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in files + files_under(sources))).hexdigest()
    lines = ['#include "core/disk_cache.h"', '#include "shader/builtin.h"']
    lines.append(f"const uint64_t BUILD_HASH = UINT64_C(0x{digest[:16]});")
    for index, path in enumerate(files):
        codes = "".join(f"{byte}," for byte in path.read_bytes())
        lines.append(f"static const unsigned char TEXT_{index}[] = {{{codes}0}};")
    rows = "".join(
        f'{{BUILTIN_FOLDER "/{path.relative_to(folder).as_posix()}", (const char *)TEXT_{index}}},'
        for index, path in enumerate(files)
    )
    names = "".join(f'"{path.stem}",' for path in sorted(folder.glob("*.matershader")))
    lines += [
        f"static const builtin_file FILES[] = {{{rows}{{NULL, NULL}}}};",
        f"static const char *const NAMES[] = {{{names}NULL}};",
        "const builtin_file *builtin_files(void) { return FILES; }",
        "const char *const *builtin_shader_names(void) { return NAMES; }",
    ]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    Path(sys.argv[3]).write_text(generate(Path(sys.argv[1]), Path(sys.argv[2])), encoding="utf-8")
