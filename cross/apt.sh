# shellcheck shell=bash disable=SC2154
# Sourced after target.sh. Sets "apt" to an apt-get for that architecture, and
# "work" to a folder that is removed on exit.
#
# It reads this machine's apt sources into a private state folder, so it needs
# no root and adds no architecture to the system.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/lists/partial" "$work/cache/archives/partial"
touch "$work/status"

apt_options=(-o "APT::Architecture=$debarch" -o "APT::Architectures=$debarch" -o "APT::Sandbox::User=$(id -un)"
  -o "Dir::State::Lists=$work/lists" -o "Dir::State::status=$work/status" -o "Dir::Cache=$work/cache" -o Debug::NoLocking=1)
apt=(apt-get -qq "${apt_options[@]}")
# A source that lacks this architecture fails, and the others are enough.
"${apt[@]}" update 2>/dev/null || true
