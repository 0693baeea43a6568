package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
)

// An order is this game's own protocol, which nexus has no part in. It tells a zone server to take
// a character into a scene or, if To is set, to hand it off to that host.
type order struct {
	Character int64
	Scene     int64
	To        int64

	done chan error
}

// receive passes orders to the game loop, and replies when it has carried them out.
func receive(orders chan<- order) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		o := order{done: make(chan error, 1)}
		err := json.NewDecoder(r.Body).Decode(&o)
		if err == nil {
			orders <- o
			err = <-o.done
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusConflict)
		}
	}
}

func (o order) send(ctx context.Context, address string) error {
	body, err := json.Marshal(o)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+address, bytes.NewReader(body))
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK {
		return nil
	}
	reason, _ := io.ReadAll(response.Body)
	return fmt.Errorf("%s: %s", address, bytes.TrimSpace(reason))
}
