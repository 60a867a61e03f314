#!/usr/bin/env bash
# test.sh COMMAND...: runs the command in a new cluster that has Stackyard's image, and removes the cluster.
set -euo pipefail
cluster=$(dirname "$0")/cluster.sh

if ! reason=$("$cluster" check 2>&1); then
  echo "Skipping the cluster tests. This machine cannot run pods: $reason."
  exit 0
fi

dir=$(mktemp -d -t stackyard-cluster.XXXXXX)
trap '"$cluster" down "$dir" && rm -rf "$dir"' EXIT
echo "Starting a cluster..."
"$cluster" up "$dir"
echo "Building the images..."
"$cluster" load "$dir"
"$cluster" exec "$dir" "$@"
