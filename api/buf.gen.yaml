version: v2
plugins:
  - local: [go, tool, -modfile=../tools/go.mod, protoc-gen-go]
    out: .
    opt: module=github.com/nexus/nexus/api
  - local: [go, tool, -modfile=../tools/go.mod, protoc-gen-connect-go]
    out: .
    opt: [module=github.com/nexus/nexus/api, package_suffix]
