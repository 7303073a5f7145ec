#!/usr/bin/env bash
# Runs the `sh` blocks of docs/guide.md in a copy of the samples, and looks for what the guide promises.
# Usage: tools/guide_test.sh BINARY. Port 50051 must be free.
set -euo pipefail
binary=$(realpath "$1")
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r corpus-samples "$work/firm"
{
    echo 'trap '\''kill $(jobs -p); wait'\'' EXIT'
    awk '/^```/ { inside = $0 == "```sh"; next } inside' docs/guide.md
} >"$work/guide.sh"
(cd "$work/firm" && PATH=$(dirname "$binary"):$PATH no_proxy='*' bash -euo pipefail "$work/guide.sh") >"$work/output"
for promised in 1041/final.txt "Green roof" OUTCOME_MATCHES OUTCOME_NO_MATCHES FOLLOW_UP_STATE_REMOVED VERDICT_ACCEPTED; do
    grep -qF "$promised" "$work/output" || { cat "$work/output"; echo "the guide's output lacks $promised" >&2; exit 1; }
done
