#!/usr/bin/env bash
# Gathers from Debian what an emulated Raspberry Pi 3 boots: DIR/kernel,
# DIR/board.dtb, and DIR/root with a shell, ALSA and the loopback card's modules.
#
#   cross/pi/fetch.sh DIR
set -euo pipefail
here=$(dirname "$0")
dir=$(realpath -m "${1:?usage: fetch.sh DIR}")
# shellcheck source=cross/target.sh
. "$here/../target.sh" arm64
# shellcheck source=cross/apt.sh
. "$here/../apt.sh"

alsa=$("$here/../../internal/scripts/package.sh" alsa)
cd "$work"
kernel=$(apt-cache "${apt_options[@]}" depends linux-image-arm64 | awk '/Depends: linux-image/ {print $2}')
"${apt[@]}" download "$kernel" busybox-static libc6 "$alsa" libasound2-data alsa-utils
for deb in *.deb; do
  dpkg-deb -x "$deb" all
done

root=$dir/root
rm -rf "$root"
mkdir -p "$root"/{bin,dev,etc,lib,modules,proc,sys,tmp,usr/share}
take() { find all -name "$1" -exec cp -L {} "$2" \; ; }
take 'vmlinuz-*' "$dir/kernel"
take bcm2837-rpi-3-b.dtb "$dir/board.dtb"
for module in soundcore snd snd-timer snd-pcm snd-aloop; do
  take "$module.ko*" "$root/modules/"
done
for library in ld-linux-aarch64.so.1 libc.so.6 libm.so.6 libdl.so.2 libpthread.so.0 libresolv.so.2 libasound.so.2; do
  take "$library" "$root/lib/"
done
find all -path '*/bin/*' \( -name busybox -o -name aplay \) -exec cp {} "$root/bin/" \;
cp -r all/usr/share/alsa "$root/usr/share/"
ln -s busybox "$root/bin/sh"
echo 'audio:x:29:' >"$root/etc/group"
