#!/bin/sh
# Writes the `treegame.v1` modules, which are committed so that installing needs no protoc.
# Run it after changing the schema. An argument names another folder than src to write them in.
set -eu
here=$(dirname "$0")
venv=$here/../../target/python-generator

if ! cmp -s "$here/oldest.txt" "$venv/oldest.txt"; then
  python3 -m venv --clear "$venv"
  "$venv/bin/pip" install -q --disable-pip-version-check -r "$here/oldest.txt"
  cp "$here/oldest.txt" "$venv"
fi
out=${1:-$here/src}
"$venv/bin/python" -m grpc_tools.protoc -I "$here/../../proto" \
  --python_out="$out" --pyi_out="$out" --grpc_python_out="$out" treegame/v1/treegame.proto
