# dist.sh runs nfpm on this in the folder that became the tarball.
name: piwwbench
version: ${VERSION}
version_schema: none
arch: ${DEBARCH}
section: sound
maintainer: ${MAINTAINER}
license: Apache-2.0
description: |-
  wake-word benchmark and appliance for the Raspberry Pi
  Measures how well wake-word engines hear and what they cost to run, tests
  voice listeners, and exports the results to Prometheus.
depends:
  - libc6 (>= ${GLIBC})
  - init-system-helpers
  - passwd
recommends:
  - libasound2t64 | libasound2
suggests:
  - ffmpeg
  - libpulse0
  - libpocketsphinx3
  - pocketsphinx-en-us
  # Later versions only lead to the reference BLAS, which is slow.
  - libatlas3-base (<< 3.11) | libopenblas0-serial
  - python3
contents:
  - {src: piwwbench, dst: /usr/bin/piwwbench}
  - {src: piwwbench.service, dst: /lib/systemd/system/piwwbench.service}
  - {src: piwwbench.yml, dst: /etc/piwwbench/piwwbench.yml, type: config}
  - {src: completions/piwwbench.bash, dst: /usr/share/bash-completion/completions/piwwbench}
  - {src: completions/piwwbench.zsh, dst: /usr/share/zsh/vendor-completions/_piwwbench}
  - {src: completions/piwwbench.fish, dst: /usr/share/fish/vendor_completions.d/piwwbench.fish}
  - {src: plugins, dst: /usr/share/piwwbench/plugins}
  - {src: docs, dst: /usr/share/doc/piwwbench/docs}
  - {src: README.md, dst: /usr/share/doc/piwwbench/README.md}
  - {src: LICENSE, dst: /usr/share/doc/piwwbench/copyright}
  - {src: THIRD-PARTY-NOTICES, dst: /usr/share/doc/piwwbench/THIRD-PARTY-NOTICES}
scripts:
  postinstall: deb/postinst.sh
  preremove: deb/prerm.sh
  postremove: deb/postrm.sh
