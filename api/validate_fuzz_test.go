package api

import (
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
)

func FuzzValidDataCanBeReadBackAndMerged(f *testing.F) {
	transfer := &TransferRequest{Operation: "01900000-0000-7000-8000-000000000000", Saves: []*SaveRequest{sampleSave(2)}, Moves: []*Move{
		{Move: &Move_Item{Item: &MoveItem{Item: FirstRealmID, From: 1, To: &Place{Key: 2, Slot: "hand"}}}},
		{Move: &Move_Mint{Mint: &Mint{To: 1, Reason: "quest", What: &Mint_Money{Money: &Money{Currency: "gold", Amount: 1}}}}},
		{Move: &Move_SendParcel{SendParcel: &SendParcel{Parcel: FirstRealmID, Recipient: FirstRealmID, Message: "hello"}}},
	}}
	f.Add(marshal(f, &Request{Request: &Request_Save{Save: sampleSave(2)}}))
	f.Add(marshal(f, &Request{Request: &Request_Transfer{Transfer: transfer}}))
	f.Fuzz(func(t *testing.T, wire []byte) {
		request := &Request{}
		if _, refusal := CountValues(wire, request); refusal != nil || request.UnmarshalVT(wire) != nil {
			return
		}
		if refusal := request.Validate(); refusal != nil {
			// The answer that carries it is read by strict decoders.
			require.NoError(t, proto.Unmarshal(marshal(t, refusal), &Refusal{}))
			return
		}
		require.NotContains(t, request.Keys(), int64(0))
		for _, save := range request.Saves() {
			data, err := save.Data.MarshalVT()
			require.NoError(t, err)
			require.NoError(t, proto.Unmarshal(data, &Data{}))
		}
		if save := request.GetSave(); save != nil {
			if merged := Merge(sampleSave(1), save); merged != nil {
				require.Nil(t, merged.validate())
			}
		}
	})
}
