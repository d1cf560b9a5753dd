#!/bin/sh
# Compiles libhorsemat for Windows with MinGW, as standard C, and links it. Then lints the files that only Windows builds:
#     link-windows.sh BUILD_FOLDER CLANG_TIDY_COMMAND...
# It is the quick check of `make test`. So it builds no dependency, but borrows their headers and names from Linux.
set -eu
library=$(realpath "$(dirname "$0")/../../libhorsemat")
generated=$(realpath "$1/libhorsemat/generated")
shift
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd /usr/include
cp -r cjson/cJSON.h cglm stb/stb_image.h jpeglib.h jerror.h jmorecfg.h ./*/jconfig.h libdeflate.h tinyexr.h xxhash.h zstd*.h "$scratch"
cd "$scratch"

flags="-std=c11 -D_UCRT -D_WIN32_WINNT=0x0a00 -DWIN32_LEAN_AND_MEAN -DHM_BUILD_SHARED -DCGLM_ALL_UNALIGNED -DCJSON_HIDE_SYMBOLS
    -I$library/include -I$library/src -isystem $scratch -isystem $generated/include"
compile="x86_64-w64-mingw32-gcc -c -DHM_STANDARD_C $flags"
# shellcheck disable=SC2086
find "$library/src" -name '*.c' | grep -Ev '/(os_posix|egl_context|glfw_context|kernels_[0-9]+|jpeg_(cells|lanes|scan|shrink))\.c$' |
    xargs -n 16 -P "$(nproc)" $compile -Wall -Wextra -Wpedantic -Wconversion -Wno-sign-conversion -Werror
$compile -w "$generated/embedded.c" "$generated/src/gl.c" "$generated/src/vulkan.c"

printf 'LIBRARY dependencies.dll\nEXPORTS\n' > dependencies.def
for name in cjson jpeg deflate zstd tinyexr; do
    nm --dynamic --defined-only "$(cc -print-file-name=lib$name.so)" | awk '$2 == "T" && $3 !~ /^_/ { sub(/@.*/, "", $3); print $3 }'
done >> dependencies.def
x86_64-w64-mingw32-dlltool --input-def dependencies.def --output-lib dependencies.a
x86_64-w64-mingw32-gcc -dumpspecs | sed 's/-lmsvcrt/-lucrt/' > ucrt.specs
x86_64-w64-mingw32-gcc -shared -specs=ucrt.specs ./*.o dependencies.a -lgdi32 -o horsemat.dll

# shellcheck disable=SC2086
find "$library" -name os_windows.c -o -name wgl_context.c -o -path '*/windows/*.c' -o -path '*/d3d12/*.c' |
    xargs -P "$(nproc)" -I{} "$@" {} -- --target=x86_64-w64-mingw32 -DPRESETS='""' $flags
