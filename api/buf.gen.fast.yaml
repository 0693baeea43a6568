# The fast marshallers, which only the game's messages need.
version: v2
inputs:
  - directory: .
    exclude_paths: [nexus/v1/admin.proto, nexus/v1/audit.proto, nexus/v1/holder.proto, nexus/v1/person.proto, nexus/v1/repair.proto]
plugins:
  - local: [go, tool, -modfile=../tools/go.mod, protoc-gen-go-vtproto]
    out: .
    opt: [module=github.com/nexus/nexus/api, features=marshal+unmarshal+size+equal+clone]
