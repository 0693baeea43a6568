# `goreleaser release --snapshot --clean` builds the archives into dist/ and publishes nothing.
version: 2
project_name: nexus

builds:
  - targets: [linux_amd64, linux_arm64, darwin_arm64, windows_amd64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/nexus/nexus/cmd.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    wrap_in_directory: true
    files:
      - LICENSE
      - "./*.md"
      - nexus.example.yaml
      - deploy/nexus.service
      - docs
      - api/nexus

checksum:
  name_template: checksums.txt

release:
  github:
    owner: nexus
    name: nexus
  draft: true
