#!/usr/bin/env bash
# package.sh ROOT: installs the built package and what it depends on into ROOT/opt/stackyard. Run `make build` first.
set -euo pipefail
root=$(readlink -m "$1") home=/opt/stackyard
cd "$(dirname "$0")/../.."

mkdir -p "$root$home" "$root/usr/local/bin"
archive=$root/$(npm pack --silent --ignore-scripts --pack-destination "$root")
tar -xzf "$archive" -C "$root$home" --strip-components 1
rm "$archive"
cp .npmrc package-lock.json "$root$home"
(cd "$root$home" && npm ci --omit=dev --ignore-scripts --prefer-offline --loglevel=error)
ln -s $home/dist/cli/main.js "$root/usr/local/bin/stackyard"
chmod -R a+rX "$root"
