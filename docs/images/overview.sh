#!/bin/sh
# Retakes overview.png: the console under `nexus dev --demo`, once its plots are full. It needs chromium.
# Usage: docs/images/overview.sh [SECONDS]
set -eu
cd "$(dirname "$0")/../.."
NEXUS_HOME=$(mktemp -d)
export NEXUS_HOME
trap 'rm -rf "$NEXUS_HOME"' EXIT
go build -o "$NEXUS_HOME/nexus" .

: >"$NEXUS_HOME/out"
"$NEXUS_HOME/nexus" dev --demo --listen 127.0.0.1:0 >"$NEXUS_HOME/out" &
dev=$!
trap 'kill $dev && wait $dev; rm -rf "$NEXUS_HOME"' EXIT
trap exit INT TERM
until link=$(grep -o 'http://[^ ]*/signin/[^ ]*' "$NEXUS_HOME/out"); do
  kill -0 $dev
  sleep 1
done
sleep "${1:-320}"

[ "$(id -u)" != 0 ] || as_root=--no-sandbox
chromium --headless ${as_root:-} --disable-gpu --disable-background-networking --disable-component-update \
  --user-data-dir="$NEXUS_HOME/chromium" --hide-scrollbars --window-size=1280,860 --screenshot="$NEXUS_HOME/overview.png" "$link"
mv "$NEXUS_HOME/overview.png" docs/images/
