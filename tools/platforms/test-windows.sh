#!/bin/sh
# Cross-builds libhorsemat for Windows, runs its C tests under Wine, and compares its pictures with Linux's:
# test.sh PYTHON LINUX_LIBRARY_FOLDER. It needs a display, and keeps all that it makes in build/windows.
set -eu
python=$1 linux=$(realpath "$2")
cd "$(dirname "$0")/../.."
out=$PWD/build/windows
build=$out/horsemat
presets=python/horsemat/_presets

export WINDOWS_PREFIX="$out/prefix"
tools/windows/build-dependencies.sh
[ -f "$build/build.ninja" ] || cmake -S . -B "$build" -G Ninja --log-level=WARNING --toolchain tools/windows/mingw.cmake \
    -DHORSEMAT_TESTS=ON -DHORSEMAT_WERROR=ON -DPython_EXECUTABLE="$python"
cmake --build "$build"
cp "$WINDOWS_PREFIX"/bin/*spirv-cross*.dll /usr/x86_64-w64-mingw32/lib/libwinpthread-1.dll "$build/libhorsemat"

# Without its debugger, Wine ends a program that crashes, and does not wait for a click.
export WINEPREFIX="$out/wine" WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe,winedbg.exe="
export LC_ALL=C.UTF-8
mkdir -p "$WINEPREFIX"
trap 'wineserver --kill' EXIT
wineserver --persistent
wineboot --init > "$out/wineboot.log" 2>&1

# Wine serves \\studio\art from this folder, with no network.
mkdir -p "$WINEPREFIX/dosdevices/unc/studio"
ln -sfn "$build/libhorsemat/tests" "$WINEPREFIX/dosdevices/unc/studio/art"
export HORSEMAT_TEST_SHARE='\\studio\art'

# test_out_of_memory repeats its work for every allocation, and Wine is too slow at opening files for that.
ctest --test-dir "$build" --output-on-failure --timeout 600 --exclude-regex test_out_of_memory

rm -rf "$out/pictures"
mkdir -p "$out/pictures/linux" "$out/pictures/windows"
cc -Ilibhorsemat/include libhorsemat/tests/draw_presets.c -L"$linux" -Wl,-rpath,"$linux" -lhorsemat -o "$out/draw_presets"
for backend in cpu gl vulkan; do
    "$out/draw_presets" $backend $presets "$out/pictures/linux"
    wine "$build/libhorsemat/draw_presets.exe" $backend $presets "Z:$out/pictures/windows"
done
"$python" tools/compare-pictures.py "$out/pictures/linux" "$out/pictures/windows"
