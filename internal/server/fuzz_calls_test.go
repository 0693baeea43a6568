package server_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
)

// A call that fails for its input, and is not refused, is one that clients retry for ever.
func FuzzEveryCallOutsideTheQueueIsAnsweredOrRefused(f *testing.F) {
	methods := []protoreflect.MethodDescriptor{api.File_nexus_v1_state_proto.Services().Get(0).Methods().ByName("Purchase")}
	for _, file := range []protoreflect.FileDescriptor{
		api.File_nexus_v1_account_proto, adminapi.File_nexus_v1_admin_proto, api.File_nexus_v1_content_proto,
		api.File_nexus_v1_host_proto, api.File_nexus_v1_scene_proto,
	} {
		all := file.Services().Get(0).Methods()
		for i := range all.Len() {
			methods = append(methods, all.Get(i))
		}
	}
	fuzzNode(f, func(t *testing.T, r *rig, dice *rand.Rand) {
		g := r.guesser(dice)
		for _, i := range dice.Perm(len(methods)) {
			request := dynamicpb.NewMessage(methods[i].Input())
			g.fill(request)
			g.mutate(request)
			body, err := protojson.Marshal(request)
			if err != nil { // JSON cannot say it
				continue
			}
			response, answer := r.http(fmt.Sprintf("/%s/%s", methods[i].Parent().FullName(), methods[i].Name()), string(body)) //nolint:bodyclose // http has closed it
			assert.True(t, response.StatusCode == http.StatusOK || response.Header.Get("Nexus-Refusal") != "", "%s %.900s: %s", methods[i].Name(), body, answer)
		}
	})
}

// A guesser fills any request with values that suit its fields' names.
type guesser struct {
	mutator
	texts   map[protoreflect.Name][]string
	numbers map[protoreflect.Name]int64
}

func (r *rig) guesser(dice *rand.Rand) guesser {
	const password = "correct horse"
	ctx, name, unused := r.t.Context(), fmt.Sprint("Hero", r.id()), fmt.Sprint("Other", r.id())
	account := must(api.NewAccountServiceClient(r.conn).CreateAccount(ctx, &api.CreateAccountRequest{Username: name, Password: password}))(r.t).Id
	hero := must(r.CreateCharacter(ctx, &api.CreateCharacterRequest{Account: account, Name: name}))(r.t).Key
	scene := must(api.NewSceneServiceClient(r.conn).EnqueueScene(ctx, &api.EnqueueSceneRequest{Operation: op(), World: "a", Name: name, Type: "a", Character: hero}))(r.t).Id
	assert.NoError(r.t, r.move(mint(account, 100)))
	return guesser{
		mutator{dice, []int64{account, hero, scene, r.host}},
		map[protoreflect.Name][]string{
			"account": {name, fmt.Sprint("id:", account)}, "character": {name}, "login": {name}, "name": {name, unused, "signon.message"},
			"username": {unused}, "email": {unused + "@example.com"}, "password": {password}, "new_password": {password}, "role": {"Regular"},
			"scopes": {"game"}, "currency": {"gold"}, "cursor": {"", "1"}, "slot": {""}, "version": {""},
		},
		map[protoreflect.Name]int64{"account": account, "character": hero, "key": hero, "members": hero, "scene": scene, "host": r.host, "id": 0, "parent": 0},
	}
}

func (g guesser) fill(message protoreflect.Message) {
	fields := message.Descriptor().Fields()
	for i := range fields.Len() {
		switch field := fields.Get(i); {
		case field.IsMap(), field.HasPresence() && g.IntN(3) == 0:
		case field.IsList():
			list := message.Mutable(field).List()
			list.Append(g.guess(field.Name(), list.NewElement()))
		default:
			message.Set(field, g.guess(field.Name(), message.NewField(field)))
		}
	}
}

func (g guesser) guess(name protoreflect.Name, zero protoreflect.Value) protoreflect.Value {
	switch zero := zero.Interface().(type) {
	case protoreflect.Message:
		g.fill(zero)
	case bool:
		return oneOf(g.mutator, false, true)
	case int32:
		return protoreflect.ValueOf(int32(1))
	case float64:
		return protoreflect.ValueOf(1.0)
	case protoreflect.EnumNumber:
		return protoreflect.ValueOfEnum(1)
	case []byte:
		return protoreflect.ValueOf([]byte("a"))
	case int64:
		if number, known := g.numbers[name]; known {
			return protoreflect.ValueOf(number)
		}
		return oneOf[int64](g.mutator, 0, 1, 1)
	case string:
		if texts := g.texts[name]; texts != nil {
			return oneOf(g.mutator, texts...)
		} else if name == "operation" {
			return protoreflect.ValueOf(op())
		}
		return protoreflect.ValueOf("a")
	}
	return zero
}
