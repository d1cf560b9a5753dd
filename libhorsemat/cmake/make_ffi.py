"""Write the CFFI declarations of horsemat.h as a module that imports fast: make_ffi.py HEADER OUTPUT"""

import re
import sys
from pathlib import Path

from cffi import FFI


def declarations(header: str) -> str:
    """Return the header without its preprocessor directives, except for #defines of plain numbers."""
    header = re.sub(r"#ifdef __cplusplus.*?#endif", "", header, flags=re.DOTALL)
    header = re.sub(r"^#(?!define \w+ \d+$).*$", "", header, flags=re.MULTILINE)
    return header.replace("HM_API ", "")


if __name__ == "__main__":
    ffi = FFI()
    ffi.cdef(declarations(Path(sys.argv[1]).read_text(encoding="utf-8")))
    ffi.set_source("horsemat._ffi", None)
    ffi.emit_python_code(sys.argv[2])
