#!/usr/bin/env bash
# Generates Python stubs from proto/, type-checks client.py against them, and runs it against a real daemon.
# Then runs the Node client, and the order flow that docs/api.md opens with.
# Usage: tools/client/run.sh [BINARY], in a Python environment that has requirements.txt installed.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
binary=${1:-$here/../../target/release/corpusd}
work=$(mktemp -d)
daemon=
finish() {
    if [ -n "$daemon" ] && kill "$daemon" 2>/dev/null; then wait "$daemon" || true; fi
    rm -rf "$work"
}
trap finish EXIT

mkdir "$work/stubs"
(cd "$here/../../proto" && python3 -m grpc_tools.protoc -I . corpusd/v1/*.proto \
    --python_out="$work/stubs" --grpc_python_out="$work/stubs" \
    --mypy_out="quiet:$work/stubs" --mypy_grpc_out="quiet:$work/stubs")
MYPYPATH=$work/stubs python3 -m mypy --strict --follow-imports=silent --cache-dir="$work/mypy" "$here/client.py"

CORPUSD_TOKEN=$(python3 -c 'import secrets; print(secrets.token_hex(32))')
export CORPUSD_TOKEN
mkfifo "$work/output"
CORPUSD_SERVER__ADMIN_TOKENS=$CORPUSD_TOKEN \
    "$binary" serve --listen 127.0.0.1:0 --data "$work/data" --set server.log_level=warn >"$work/output" &
daemon=$!
read -r listening <"$work/output"
PYTHONPATH=$work/stubs python3 "$here/client.py" "${listening##*://}"
URL=${listening##* }
node "$here/client.mjs" "$URL"
awk '/^```/ { if (inside) exit; inside = 1; next } inside' "$here/../../docs/api.md" >"$work/flow.sh"
(cd "$here/../../corpus-samples" && URL=$URL no_proxy='*' bash -euo pipefail "$work/flow.sh") | tee "$work/flow.out"
grep -q VERDICT_ACCEPTED "$work/flow.out" && [ "$(grep -c OUTCOME_NO_MATCHES "$work/flow.out")" = 2 ]
