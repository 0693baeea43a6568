package main

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// play starts the game. ask types commands and returns the next line, and quit ends the input.
func play(t *testing.T, node *servertest.Node) (ask func(commands ...string) string, quit func()) {
	in, keyboard := io.Pipe()
	screen, out := io.Pipe()
	done := make(chan error, 1)
	go func() {
		err := run(t.Context(), node.Addr, node.Key, in, out)
		out.CloseWithError(err)
		done <- err
	}()
	replies := bufio.NewScanner(screen)
	require.True(t, replies.Scan(), replies.Err())
	return func(commands ...string) string {
			fmt.Fprintln(keyboard, strings.Join(commands, "\n"))
			require.True(t, replies.Scan(), replies.Err())
			return replies.Text()
		}, func() {
			keyboard.Close()
			require.NoError(t, <-done)
		}
}

func TestPlayersFindEverythingAfterARestart(t *testing.T) {
	node := servertest.Start(t)
	ask, quit := play(t, node)
	alice := strings.TrimPrefix(ask("new Alice"), "Alice is online, with the id ")
	bob := strings.TrimPrefix(ask("new Bob"), "Bob is online, with the id ")
	require.Equal(t, "sold", ask("loot Alice sword", "loot Alice shield", "sell Alice sword Bob 30"))
	require.Contains(t, ask("sell Alice shield Bob 500"), "NOT_ENOUGH")
	require.Equal(t, "Bob is saved and offline", ask("walk Alice", "logout Bob"))
	quit()

	ask, quit = play(t, node)
	ask("login " + alice)
	ask("login " + bob)
	require.Equal(t, `Alice is at 1 with 130 gold and ["shield"]`, ask("show Alice"))
	require.Equal(t, `Bob is at 0 with 70 gold and ["sword"]`, ask("show Bob"))
	quit()
}
