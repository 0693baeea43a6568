package cmd

import (
	"context"
	"errors"

	"github.com/nexus/nexus/entity"
)

// withModules readies the game's modules, and runs their loops beside serve. The node outlives the
// loops, whose clients need it for their last saves, and the modules hear last that it has stopped.
func (a *app) withModules(ctx context.Context, serve func(context.Context) error) error {
	if len(a.modules) == 0 {
		return serve(ctx)
	}
	store, err := entity.Open(ctx, a.config, a.log, a.modules...)
	if err != nil {
		return err
	}
	playing, stopPlaying := context.WithCancel(ctx)
	serving, stopServing := context.WithCancel(context.WithoutCancel(ctx))
	played := make(chan error, 1)
	go func() {
		defer stopServing()
		played <- store.Run(playing)
	}()
	err = serve(serving)
	stopPlaying()
	return errors.Join(err, <-played, store.Close(ctx))
}
