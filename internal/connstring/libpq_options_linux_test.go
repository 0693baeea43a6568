package connstring

import (
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestKeepaliveOptionsReachTheSocket(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	option := func(options string, level, name int) (value int) {
		config, err := Parse("host=127.0.0.1 " + options)
		require.NoError(t, err)
		conn, err := config.DialFunc(t.Context(), "tcp", listener.Addr().String())
		require.NoError(t, err)
		defer conn.Close()
		raw, err := conn.(*net.TCPConn).SyscallConn()
		require.NoError(t, err)
		require.NoError(t, raw.Control(func(fd uintptr) { value, err = unix.GetsockoptInt(int(fd), level, name) }))
		require.NoError(t, err)
		return value
	}
	assert.Equal(t, 1, option("", unix.SOL_SOCKET, unix.SO_KEEPALIVE))
	assert.Equal(t, 0, option("keepalives=0", unix.SOL_SOCKET, unix.SO_KEEPALIVE))
	assert.Equal(t, 31, option("keepalives_idle=31", unix.IPPROTO_TCP, unix.TCP_KEEPIDLE))
	assert.Equal(t, 7, option("keepalives_interval=7", unix.IPPROTO_TCP, unix.TCP_KEEPINTVL))
	assert.Equal(t, 4, option("keepalives_count=4", unix.IPPROTO_TCP, unix.TCP_KEEPCNT))
	assert.Equal(t, 9000, option("tcp_user_timeout=9000", unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT))
}
