# Sourced by the test scripts beside it, from the repository's root, after `make wheels`.
set -euo pipefail
out=$PWD/build/platforms
bin=$PWD/.venv/bin
presets=python/horsemat/_presets

# conda FOLDER PACKAGE... installs packages from conda-forge, once.
conda() {
    command -v micromamba > /dev/null || { echo "This needs micromamba, to install from conda-forge." >&2; exit 1; }
    [ -f "$1/installed" ] || { micromamba create --quiet --yes --channel conda-forge --prefix "$@" && touch "$1/installed"; }
}

# compare_presets NAME BACKEND COMMAND... holds the pictures of another platform's draw_presets to this one's.
compare_presets() {
    local here=$out/pictures/$1-$2/here there=$out/pictures/$1-$2/there backend=$2
    shift 2
    rm -rf "$here" "$there"
    mkdir -p "$here" "$there"
    cc -Ilibhorsemat/include libhorsemat/tests/draw_presets.c -Lbuild/python/libhorsemat \
        -Wl,-rpath,"$PWD/build/python/libhorsemat" -lhorsemat -o "$out/draw_presets"
    "$out/draw_presets" "$backend" $presets "$here"
    "$@" "$backend" $presets "$(realpath --relative-to=. "$there")"
    "$bin/python" tools/platforms/compare-pictures.py "$here" "$there"
}
