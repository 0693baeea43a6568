package api

import (
	"slices"

	"google.golang.org/protobuf/proto"
)

// An Operation is a request that leaves a receipt.
type Operation interface {
	proto.Message
	GetOperation() string
}

// Operation returns the request's body if it leaves a receipt. Saves and loads give nil.
func (r *Request) Operation() Operation {
	switch r := r.Request.(type) { // the busiest kinds skip reflection
	case *Request_Save, *Request_Load:
		return nil
	case *Request_Transfer:
		return r.Transfer
	}
	message := r.ProtoReflect()
	field := message.WhichOneof(message.Descriptor().Oneofs().Get(0))
	if field == nil || field.Message() == nil {
		return nil
	}
	operation, _ := message.Get(field).Message().Interface().(Operation)
	return operation
}

// IsRead reports whether the request only reads.
func (r *Request) IsRead() bool {
	switch r.Request.(type) {
	case *Request_Load, *Request_ListCharacters, *Request_ListPlots, *Request_ListParcels:
		return true
	}
	return false
}

// Saves returns the saves that the request carries.
func (r *Request) Saves() []*SaveRequest {
	switch r := r.Request.(type) {
	case *Request_Save:
		return []*SaveRequest{r.Save}
	case *Request_Release:
		return []*SaveRequest{r.Release.GetSave()}
	case *Request_Transfer:
		return r.Transfer.GetSaves()
	}
	return nil
}

// Keys returns the keys that order the request, sorted.
func (r *Request) Keys() []int64 {
	var keys []int64
	switch r := r.Request.(type) {
	case *Request_Save:
		keys = []int64{r.Save.GetKey()}
	case *Request_Load:
		keys = []int64{r.Load.GetKey()}
	case *Request_Claim:
		keys = []int64{r.Claim.Target()}
	case *Request_Release:
		keys = []int64{r.Release.GetSave().GetKey()}
	case *Request_Transfer:
		keys = make([]int64, 0, len(r.Transfer.GetSaves())+2*len(r.Transfer.GetMoves()))
		for _, save := range r.Transfer.GetSaves() {
			keys = append(keys, save.GetKey())
		}
		for _, move := range r.Transfer.GetMoves() {
			keys = move.AppendKeys(keys)
		}
	case *Request_CreateCharacter:
		keys = []int64{r.CreateCharacter.GetAccount()}
	case *Request_RenameCharacter:
		keys = []int64{r.RenameCharacter.GetCharacter()}
	case *Request_DeleteCharacter:
		keys = []int64{r.DeleteCharacter.GetCharacter()}
	case *Request_ListCharacters:
		keys = []int64{r.ListCharacters.GetAccount()}
	case *Request_CreateGuild:
		keys = []int64{r.CreateGuild.GetFounder()}
	case *Request_JoinGuild:
		keys = []int64{r.JoinGuild.GetGuild(), r.JoinGuild.GetCharacter()}
	case *Request_SetRank:
		keys = []int64{r.SetRank.GetGuild(), r.SetRank.GetCharacter()}
	case *Request_LeaveGuild:
		keys = []int64{r.LeaveGuild.GetGuild(), r.LeaveGuild.GetCharacter()}
	case *Request_DisbandGuild:
		keys = []int64{r.DisbandGuild.GetGuild(), r.DisbandGuild.GetHeir()}
	case *Request_CreatePlot:
		keys = []int64{r.CreatePlot.GetOwner()}
	case *Request_GivePlot:
		keys = []int64{r.GivePlot.GetPlot(), r.GivePlot.GetFrom(), r.GivePlot.GetTo()}
	case *Request_DeletePlot:
		keys = []int64{r.DeletePlot.GetPlot()}
	case *Request_ListPlots:
		keys = []int64{r.ListPlots.GetOwner()}
	case *Request_ListParcels:
		keys = []int64{r.ListParcels.GetRecipient(), r.ListParcels.GetSender()}
	}
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key int64) bool { return key == 0 })
}

// Target returns the key to claim.
func (r *ClaimRequest) Target() int64 {
	if r.GetWorld() != "" {
		return WorldKey(r.World)
	}
	return r.GetKey()
}

// AppendKeys appends the keys that the move names, with 0 for one that is unset.
func (m *Move) AppendKeys(keys []int64) []int64 {
	switch m := m.GetMove().(type) {
	case *Move_Item:
		return append(keys, m.Item.GetFrom(), m.Item.GetTo().GetKey())
	case *Move_Split:
		return append(keys, m.Split.GetFrom(), m.Split.GetTo().GetKey())
	case *Move_Merge:
		return append(keys, m.Merge.GetFrom(), m.Merge.GetTo())
	case *Move_Swap:
		return append(keys, m.Swap.GetFrom(), m.Swap.GetOtherFrom())
	case *Move_Pay:
		return append(keys, m.Pay.GetFrom(), m.Pay.GetTo())
	case *Move_Mint:
		return append(keys, m.Mint.GetTo())
	case *Move_Burn:
		return append(keys, m.Burn.GetFrom())
	case *Move_SendParcel:
		return append(keys, m.SendParcel.GetParcel(), m.SendParcel.GetSender(), m.SendParcel.GetRecipient())
	case *Move_CollectParcel:
		return append(keys, m.CollectParcel.GetParcel(), m.CollectParcel.GetBy())
	case *Move_ReturnParcel:
		return append(keys, m.ReturnParcel.GetParcel(), m.ReturnParcel.GetBy())
	case *Move_SwapParcels:
		return append(keys, m.SwapParcels.GetParcel(), m.SwapParcels.GetOtherParcel())
	case *Move_PutComponent:
		return append(keys, m.PutComponent.GetKey())
	}
	return keys
}
