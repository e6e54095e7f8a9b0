#!/usr/bin/env bash
# Boots a throw-away copy of a root file system, on the bridge br0. The test runs it inside its own namespaces.
#
#   boot.sh ROOTFS DIR ADDRESS PUBLIC_KEY CGROUP...
set -euo pipefail
rootfs=$1 dir=$2 address=$3 key=$4
name=${dir##*/}

mkdir -p "$dir"/{upper,work,root}
mount -t overlay overlay -o "lowerdir=$rootfs,upperdir=$dir/upper,workdir=$dir/work" "$dir/root"
install -D -m 644 "$key" "$dir/root/home/pi/.ssh/authorized_keys"
echo "$name" >"$dir/root/etc/hostname"
echo "127.0.0.1 localhost $name" >"$dir/root/etc/hosts"
: >"$dir/root/etc/machine-id"

ip netns add "$name"
ip link add "$name" type veth peer name eth0 netns "$name"
ip link set "$name" master br0 up
ip -n "$name" address add "$address/24" dev eth0
ip -n "$name" link set eth0 up
ip -n "$name" link set lo up

for cgroup in "${@:5}"; do
  mkdir -p "$cgroup"
  echo $$ >"$cgroup/cgroup.procs"
done
exec systemd-nspawn --quiet --boot --directory="$dir/root" --machine="$name" --register=no --keep-unit \
  --network-namespace-path="/run/netns/$name" --resolv-conf=off --link-journal=no --console=read-only
