package main

import (
	"context"
	"time"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
)

// await returns the answer to the host's only unanswered request.
func await[E client.Event](ctx context.Context, host *client.Host, ticket client.Ticket) (none E, err error) {
	for {
		for event := range host.Poll() {
			if answer, ok := event.(E); ok {
				return answer, nil
			}
			if refused, ok := event.(client.Refused); ok && refused.Ticket == ticket {
				return none, refused.Refusal
			}
		}
		select {
		case <-ctx.Done():
			return none, ctx.Err()
		case <-host.Ready():
		}
	}
}

// until tries something a few times a second, until it is done or fails.
func until(ctx context.Context, try func() (done bool, err error)) error {
	for {
		if done, err := try(); done || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(4 * tick):
		}
	}
}

// unless drops a refusal that was to be expected.
func unless(expected api.Code, err error) error {
	if api.RefusalOf(err).GetCode() == expected {
		return nil
	}
	return err
}
