package server_test

import (
	"fmt"
	"net/http"
	"testing"

	"connectrpc.com/grpcreflect/v2"
	"github.com/stretchr/testify/assert"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/nexus/nexus/api"
)

// curl makes a plain call with JSON, and returns the refusal's code, if any, and the body.
func (r *rig) curl(procedure, format string, args ...any) (refusal, body string) {
	r.t.Helper()
	response, body := r.http(procedure, fmt.Sprintf(format, args...)) //nolint:bodyclose // http has closed it
	refusal = response.Header.Get("Nexus-Refusal")
	assert.Equal(r.t, refusal == "", response.StatusCode == http.StatusOK, body)
	return refusal, body
}

func TestAmountsRoundTripExactlyOverJSONOrAreRefused(t *testing.T) {
	r := newRig(t)
	for amount, want := range map[string]string{
		"-1": "INVALID", "2147483648": "", "4294967296": "", "9007199254740993": "", "9223372036854775807": "",
		"9223372036854775808": "INVALID", "18446744073709551615": "INVALID", "1.5": "INVALID",
	} {
		for _, written := range []string{amount, `"` + amount + `"`} {
			saved, minted := r.player(nil), r.character(nil)
			bySave, _ := r.curl(api.StateServiceSaveProcedure, `{"key":%d,"host":"%d","epoch":%d,"version":1,"data":{"currencies":{"gold":%s}}}`,
				saved.key, r.host, saved.epoch, written)
			byMove, _ := r.curl(api.StateServiceTransferProcedure, `{"operation":%q,"moves":[{"mint":{"to":%d,"reason":"x","money":{"currency":"gold","amount":%s}}}]}`,
				op(), minted, written)
			assert.Equal(t, []string{want, want}, []string{bySave, byMove}, written)
			for _, key := range []int64{saved.key, minted} {
				if _, body := r.curl(api.StateServiceLoadProcedure, `{"key":%d}`, key); want == "" {
					assert.Regexp(t, `"gold": ?"`+amount+`"`, body)
				} else {
					assert.NotContains(t, body, "gold")
				}
			}
		}
	}
}

func TestMisspeltJSONFieldIsRefusedByName(t *testing.T) {
	r := newRig(t)
	refusal, body := r.curl(api.StateServiceCreateCharacterProcedure, `{"account":%d,"name":"Al","data":{"curencies":{"gold":5}}}`, r.account())
	assert.Equal(t, "INVALID", refusal)
	assert.Contains(t, body, "curencies")
}

func TestEveryRequestOfARoundIsAlsoAPlainCall(t *testing.T) {
	r := newRig(t)
	kinds := (&api.Request{}).ProtoReflect().Descriptor().Oneofs().Get(0).Fields()
	for i := range kinds.Len() {
		if body := kinds.Get(i).Message(); body != nil {
			name := string(body.Name())
			refusal, _ := r.curl("/"+api.StateServiceName+"/"+name[:len(name)-len("Request")], `{}`)
			assert.Contains(t, []string{"", "INVALID"}, refusal, name)
		}
	}
	reflection := grpcreflect.NewClient(r.conn).NewStream(t.Context())
	defer reflection.Close()
	assert.Contains(t, must(reflection.ListServices())(t), protoreflect.FullName(api.StateServiceName))
}
