#!/bin/sh
# Compiles all of libhorsemat but its POSIX file for Windows, with MinGW: check-windows.sh BUILD_FOLDER
# Debian has no MinGW builds of the dependencies, so this borrows their headers, and links nothing.
# `make test-platforms` builds them, and runs the result.
set -eu
library=$(realpath "$(dirname "$0")/../libhorsemat")
generated=$(realpath "$1/libhorsemat/generated/include")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd /usr/include
cp -r cjson/cJSON.h cglm stb/stb_image.h jpeglib.h jerror.h jmorecfg.h ./*/jconfig.h libdeflate.h tinyexr.h xxhash.h zstd*.h "$scratch"
cd "$scratch"
find "$library/src" -name '*.c' ! -name os_posix.c -print0 | xargs -0 -n 16 -P "$(nproc)" x86_64-w64-mingw32-gcc -c \
    -std=c11 -Wall -Wextra -Wpedantic -Wconversion -Wno-sign-conversion -Werror -DHM_BUILD_SHARED -DCGLM_ALL_UNALIGNED \
    -D_UCRT -D_WIN32_WINNT=0x0A00 -DWIN32_LEAN_AND_MEAN \
    -I"$library/include" -I"$library/src" -isystem . -isystem "$generated"
