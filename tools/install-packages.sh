#!/bin/sh
# Installs the Debian or Ubuntu packages that are missing: install-packages.sh [test | platforms | fuzz]
set -eu

packages="gcc g++ libc6-dev make cmake ninja-build python3 python3-venv ca-certificates
    libcjson-dev libcglm-dev libstb-dev libjpeg-dev libdeflate-dev libtinyexr-dev libxxhash-dev libzstd-dev
    glslang-dev libspirv-cross-c-shared-dev libegl1 libegl-mesa0 libgl1-mesa-dri"
if [ "${1:-}" = test ]; then
    packages="$packages git pkg-config glslang-tools spirv-tools spirv-cross locales xvfb xauth libglfw3-dev libgl-dev libglx-mesa0
        mesa-vulkan-drivers vulkan-validationlayers xdotool chromium fonts-dejavu-core gltfpack gcc-mingw-w64-x86-64-win32"
    # Other versions format and warn a little differently, so 14 is preferred wherever it is to be had.
    linters="clang-format-14 clang-tidy-14"
elif [ "${1:-}" = platforms ]; then
    packages="$packages dpkg-dev nasm debootstrap qemu-user-static libc6-arm64-cross"
elif [ "${1:-}" = fuzz ]; then
    packages="$packages clang libclang-rt-dev"
fi

if ! command -v apt-get > /dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed. The build will name what it lacks." >&2
    exit 0
fi

missing() {
    for package in "$@"; do
        dpkg-query -W -f '${Status}' "$package" 2> /dev/null | grep -q 'ok installed' || echo "$package"
    done
}

# shellcheck disable=SC2086
wanted=$(missing $packages ${linters:-})
[ -n "$wanted" ] || exit 0

sudo=$([ "$(id -u)" = 0 ] || echo sudo)
$sudo apt-get update -qq
apt-cache show clang-tidy-14 > /dev/null 2>&1 || wanted=$(echo "$wanted" | sed 's/-14$//')
# shellcheck disable=SC2086
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $wanted
