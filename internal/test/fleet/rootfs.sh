#!/usr/bin/env bash
# Makes a minimal Debian 12 that boots systemd and lets Ansible in, as a fresh Pi does. Needs root.
#
#   rootfs.sh DIR
set -euo pipefail
rootfs=$(realpath -m "${1:?usage: rootfs.sh DIR}")

# shellcheck disable=SC2016 # apt expands it
mirror=${DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)}
rm -rf --one-file-system "$rootfs"
mkdir -p "$rootfs/etc/dpkg/dpkg.cfg.d"
echo force-unsafe-io >"$rootfs/etc/dpkg/dpkg.cfg.d/unsafe-io"
# Its mounts end with the namespace, even if it is killed.
unshare --mount debootstrap --variant=minbase --include=systemd,systemd-sysv,dbus,openssh-server,python3,sudo \
  bookworm "$rootfs" ${mirror:+"$mirror"} | { grep -v '^I: ' || true; }

chroot "$rootfs" useradd --create-home --password '*' pi
echo 'pi ALL=(ALL) NOPASSWD: ALL' >"$rootfs/etc/sudoers.d/pi"
chroot "$rootfs" systemctl --quiet mask apt-daily.timer apt-daily-upgrade.timer
rm -f "$rootfs"/var/cache/apt/archives/*.deb
# There is no name server, and sudo must not wait for one.
: >"$rootfs/etc/resolv.conf"
