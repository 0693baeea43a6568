//go:build !linux

package connstring

import "net"

// setUserTimeout does nothing, as in libpq: only Linux has the socket option.
func setUserTimeout(*net.Dialer, int) {}
