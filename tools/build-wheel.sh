#!/bin/sh
# Builds a wheel that carries the C libraries it links: build-wheel.sh PYTHON FOLDER
# PYTHON needs auditwheel and patchelf. The graphics drivers are loaded at run time, so they stay out.
set -eu
plain=$(mktemp -d)
trap 'rm -rf "$plain"' EXIT
"$1" -m pip --quiet --disable-pip-version-check wheel --no-deps --wheel-dir "$plain" "$(dirname "$0")/.."
PATH="$(dirname "$1"):$PATH" "$1" -m auditwheel repair --wheel-dir "$2" "$plain"/*.whl
