#!/usr/bin/env bash
# servers.sh NAME OUT.tar CACHE_DIR: one image with every server of the workload tier and their clients, for the tests.
# PostgreSQL, MySQL and Valkey are conda-forge's. MariaDB and memcached are Debian's.
set -euo pipefail
name=$1 out=$(readlink -m "$2") cache=$(readlink -m "$3")
here=$(dirname "$(readlink -f "$0")")
work=$(mktemp -d "$out.XXXX")
trap 'rm -rf "$work"' EXIT
root=$work/root prefix=/opt/servers

from_conda() {
  micromamba create --yes --quiet --override-channels --channel conda-forge --root-prefix "$work/downloads" \
    --prefix "$root$prefix" --relocate-prefix $prefix postgresql=18 mysql-server=9 mysql-client=9 valkey-server=9
  rm -rf "$root$prefix"/{include,man,share/{doc,info,man}}
  find "$root$prefix" -name '*.a' -delete
}

# Unpacked, not installed: installing them would start services on this machine.
from_debian() {
  local debs=$work/debs unpacked=$work/unpacked deb program library
  mkdir -p "$debs/partial" "$root/usr/"{lib,sbin,share}
  apt-get update -qq
  apt-get install -qq --yes --download-only --reinstall --no-install-recommends -o Dir::Cache::archives="$debs" \
    memcached mariadb-server-core mariadb-client-core >/dev/null 2>&1
  for deb in "$debs"/*.deb; do dpkg --extract "$deb" "$unpacked"; done
  cp -a "$unpacked"/usr/share/m{ysql,ariadb} "$root/usr/share/" 2>/dev/null || compgen -G "$root/usr/share/m*" >/dev/null
  for program in bin/{memcached,mariadb,mariadb-install-db,my_print_defaults,resolveip} sbin/mariadbd; do
    cp "$unpacked/usr/$program" "$root/usr/$program"
    for library in $(LD_LIBRARY_PATH=$(echo "$unpacked"{,/usr}/lib/*-linux-gnu | tr ' ' :) ldd "$root/usr/$program" 2>/dev/null |
      grep -o '=> /[^ ]*' | cut -c4-); do
      cp --dereference "$library" "$root/usr/lib/"
    done
  done
}

layer=$cache/servers-$(cat "$0" "$here/base.sh" | sha256sum | cut -c-12).tar
if [[ ! -f $layer ]]; then
  "$here/base.sh" "$root"
  # As in the servers' official images. initdb must find its user's name.
  printf 'root:x:0:0::/:/bin/sh\nserver:x:999:999::/tmp:/bin/sh\n' >"$root/etc/passwd"
  from_conda
  from_debian
  mkdir -p "$cache"
  tar -C "$root" --owner=0 --group=0 -cf "$layer.$$" .
  mv "$layer.$$" "$layer"
fi

printf 'ENV PATH=%s/bin:/usr/sbin:/usr/bin:/bin\nENTRYPOINT ["/bin/sh"]\n' $prefix >"$work/Dockerfile"
node "$here/archive.js" "$name" "$out" "$work/Dockerfile" "$layer"
