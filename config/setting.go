package config

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strconv"
	"strings"
	"time"
)

// setting is one setting, bound to its field. Values arrive as text from the file and the
// environment alike, so both obey the same rules, and 30 never becomes 30ns.
type setting struct {
	key   string
	reset func()
	set   func(text string) error
}

// parser reads a value and checks its bounds. Its error completes a sentence about the
// key, and never quotes the text, which could be a misplaced password.
type parser[T any] func(text string) (T, error)

func bind[T any](key string, field *T, byDefault T, parse parser[T]) setting {
	return setting{
		key:   key,
		reset: func() { *field = byDefault },
		set: func(text string) (err error) {
			*field, err = parse(strings.TrimSpace(text))
			return err
		},
	}
}

func anyText(text string) (string, error) { return text, nil }

func boolean(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, errors.New("must be true or false")
}

func upTo(most int) parser[int] {
	return func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < 1 || n > most {
			return 0, fmt.Errorf("must be a whole number from 1 to %d", most)
		}
		return n, nil
	}
}

func atLeast(least time.Duration) parser[time.Duration] {
	return func(text string) (time.Duration, error) {
		d, err := time.ParseDuration(text)
		if err != nil {
			return 0, errors.New("must be a duration with a unit of ms, s, m or h, such as 30s")
		}
		if d < least {
			return 0, fmt.Errorf("must be at least %s", least)
		}
		return d, nil
	}
}

func logLevel(text string) (level slog.Level, err error) {
	if level.UnmarshalText([]byte(text)) != nil {
		return 0, errors.New("must be debug, info, warn or error")
	}
	return level, nil
}

func hostAndPort(text string) (string, error) {
	_, port, err := net.SplitHostPort(text)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return "", errors.New("must be a host and a port, such as 127.0.0.1:7450")
	}
	return text, nil
}
