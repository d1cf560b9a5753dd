#!/bin/sh
# Runs the conversion tests on the lowest versions that pyproject.toml allows: test-lowest.sh [PYTHON]
set -eu
cd "$(dirname "$0")/.."
environment=build/lowest
rm -rf $environment
"${1:-python3}" -m venv $environment
# Each requirement with its floor as its version, but for those that only the editor, the window and clusters need.
pins=$(sed -n '/^dependencies/,/^\[project.scripts/p' pyproject.toml | grep -Ev '^(notebook|view|dask) ' |
    grep -o '"[^"]*>=[^"]*"' | tr -d '"' | sed 's/>=/==/')
echo "$pins" > $environment/pins.txt
$environment/bin/pip install --quiet -r $environment/pins.txt pytest pypng trimesh alktx2 .
$environment/bin/pytest tests/formats tests/model/test_codecs.py tests/tools/test_convert.py tests/tools/test_validate_formats.py
