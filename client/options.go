package client

import (
	"cmp"
	"crypto/tls"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"time"
	"unicode"
)

// Options say how to reach nexus, and who is calling. Addrs, Key and Name are required.
type Options struct {
	// Addrs are the nodes of one realm, as "host:port" or as http or https URLs, tried in order.
	Addrs []string
	// Key is an API key, from `nexus key create`.
	Key string
	// Name tells operators which game server this is.
	Name string
	// Address is where players reach this game server, if they do.
	Address string
	// TLS configures https, and makes it the default for an address with no scheme.
	TLS *tls.Config
	// SaveInterval is the time between a claim's autosaves: 10 s if unset.
	SaveInterval time.Duration
	// GoodsInterval is the longest that changed goods wait to be saved: 1 s if unset.
	GoodsInterval time.Duration
	// NotGoods names components that hold nothing that could be duplicated, such as terrain or cooldowns, by the
	// start of their names. They wait for the claim's autosave, and are not compared every second.
	NotGoods []string
	// Timeout is how long a node may be silent before the next is tried: 5 s if unset.
	Timeout time.Duration
	// MaxPending caps the unanswered requests, apart from saves and logouts: 65,536 if unset.
	MaxPending int
	// Log hears of trouble with the connection: slog's default if unset.
	Log *slog.Logger
}

func (o Options) withDefaults() (Options, error) {
	switch {
	case len(o.Addrs) == 0:
		return o, errors.New("Options.Addrs is empty")
	case o.Key == "" || strings.ContainsFunc(o.Key, unicode.IsControl):
		return o, errors.New("Options.Key is empty, or holds a line break or other control character")
	case o.Name == "":
		return o, errors.New("Options.Name is empty")
	case o.SaveInterval < 0 || o.GoodsInterval < 0 || o.Timeout < 0 || o.MaxPending < 0:
		return o, errors.New("Options.SaveInterval, GoodsInterval, Timeout and MaxPending cannot be negative")
	}
	o.SaveInterval = cmp.Or(o.SaveInterval, 10*time.Second)
	o.GoodsInterval, o.NotGoods = cmp.Or(o.GoodsInterval, time.Second), slices.Clone(o.NotGoods)
	o.Timeout = cmp.Or(o.Timeout, 5*time.Second)
	o.MaxPending = cmp.Or(o.MaxPending, 1<<16)
	o.Log = cmp.Or(o.Log, slog.Default())
	return o, nil
}
