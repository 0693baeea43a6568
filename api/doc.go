// Package api is the network API of nexus: the code generated from nexus/v1/*.proto,
// and the few rules that both ends of the protocol must share.
package api

//go:generate go tool -modfile=../tools/go.mod buf generate
//go:generate go tool -modfile=../tools/go.mod buf generate --template buf.gen.fast.yaml
