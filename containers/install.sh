#!/bin/sh
# Usage: install.sh PREFIX ENVIRONMENT.yaml...
# Makes one virtual environment that holds the pins of all these conda environments.
set -eu
prefix=$1
shift
python3 -m venv "$prefix"
sed -n 's/^      - //p' "$@" | sort -u >"$prefix/pins.txt"
"$prefix/bin/pip" install --quiet --no-deps --no-compile --requirement "$prefix/pins.txt"
"$prefix/bin/pip" check
