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

# draw_presets NAME BACKEND COMMAND... has some build's draw_presets fill the folder $pictures/NAME.
pictures=build/platforms/pictures
draw_presets() {
    local folder=$pictures/$1 backend=$2
    shift 2
    rm -rf "$folder" && mkdir -p "$folder"
    "$@" "$backend" $presets "$folder"
}

compare_pictures() {
    "$bin/python" tools/platforms/compare-pictures.py "$pictures/$1" "$pictures/$2"
}
