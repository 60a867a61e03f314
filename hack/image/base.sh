#!/usr/bin/env bash
# base.sh ROOT: this machine's C library and busybox, which stand in for a base image. On Debian.
set -euo pipefail
root=$1

mkdir -p "$root"/{bin,etc,tmp,usr/bin}
chmod 1777 "$root/tmp"
dpkg --listfiles libc6 | grep -E '\.so[.0-9]*$' | grep -v /gconv/ | xargs cp --parents --dereference -t "$root"
cp /bin/busybox "$root/bin/"
for applet in $(/bin/busybox --list | grep -vx busybox); do ln -s busybox "$root/bin/$applet"; done
ln -s /bin/busybox "$root/usr/bin/env"
