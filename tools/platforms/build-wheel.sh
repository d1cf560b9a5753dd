#!/bin/sh
# Cross-builds a wheel with its dependencies inside: build-wheel.sh PYTHON TARGET FOLDER
# The C tests for that target are built too, and stay in build/platforms/TARGET/horsemat.
set -eu
python=$1 target=$2
root=$(realpath "$(dirname "$0")/../..")
prefix=$root/build/platforms/$target
case $target in
    x86_64-windows-gnu) platform=win-amd64 ;;
    *-linux-gnu.*) platform=linux-${target%%-*} tag=manylinux_$(echo "${target#*.}" | tr . _)_${target%%-*} ;;
    *-macos.*) platform=macosx-${target#*.}-arm64 ;;
esac

"$root/tools/platforms/build-dependencies.sh" "$python" "$target" "$prefix"
rm -rf "$prefix/wheel"
_PYTHON_HOST_PLATFORM=$platform "$python" -m pip --quiet wheel --no-deps --no-build-isolation --wheel-dir "$prefix/wheel" "$root" \
    --config-settings=build-dir="$prefix/horsemat" --config-settings=cmake.toolchain-file="$prefix/toolchain.cmake" \
    --config-settings=cmake.define.HORSEMAT_TESTS=ON --config-settings=cmake.define.HORSEMAT_WERROR=ON \
    --config-settings=install.strip=false

mkdir -p "$3"
if [ -n "${tag:-}" ]; then
    PATH="$(dirname "$python"):$PATH" "$python" -m auditwheel repair --plat auto --wheel-dir "$3" "$prefix"/wheel/*.whl
    ls "$3"/*"$tag"*.whl # auditwheel chose the tag, from what the libraries need
else
    cp "$prefix"/wheel/*.whl "$3"
fi
