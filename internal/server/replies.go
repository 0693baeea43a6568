package server

import (
	"context"
	"net/http"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/nexus/nexus/repo/realm"
)

// A caller gets writeTime to read a reply, and a second more for each slowestRate bytes. Then its share of the budget is taken back.
const (
	writeTime   = 10 * time.Second
	slowestRate = 1 << 20
)

// A reply is what a call is going to write.
type reply struct {
	room   *realm.Room
	writer http.ResponseWriter
}

type replyKey struct{}

// meterReplies gives each call a share of one budget, and takes it back once the reply is written.
func meterReplies(next http.Handler) http.Handler {
	budget := semaphore.NewWeighted(realm.ReplyBudget)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		room := realm.NewRoom(budget)
		defer room.Close()
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), replyKey{}, reply{room, w})))
	})
}

func roomOf(ctx context.Context) *realm.Room { return ctx.Value(replyKey{}).(reply).room }

func limitWriteTime(ctx context.Context) {
	reply := ctx.Value(replyKey{}).(reply)
	deadline := time.Now().Add(writeTime + time.Duration(reply.room.Size()/slowestRate)*time.Second)
	_ = http.NewResponseController(reply.writer).SetWriteDeadline(deadline) // It fails only for a caller that has gone.
}
