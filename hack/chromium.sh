#!/usr/bin/env bash
# Prints the path of a Chromium for the console's tests. As root on Debian it installs one if there is none.
set -euo pipefail
find_browser() { command -v "${CHROMIUM:-chromium}" || command -v chromium-browser || command -v google-chrome; }

# Test files start together, and must not find a browser that is half installed.
exec 9<"$0"
if command -v flock >/dev/null; then flock 9; fi

find_browser && exit
if [ "$(id -u)" != 0 ] || ! command -v apt-get >/dev/null; then
  echo "The console's tests need Chromium. Install it, or set CHROMIUM to its path." >&2
  exit 1
fi
apt-get update -qq >&2
DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends chromium fonts-dejavu-core >/dev/null 9<&-
find_browser
