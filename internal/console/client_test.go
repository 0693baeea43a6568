package console_test

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/internal/console"
)

// A client is a browser with no script, which follows redirects and keeps cookies.
type client struct {
	http.Client
	t      testing.TB
	addr   string
	header http.Header
}

// A reply is the page that a request ended at.
type reply struct {
	status     int
	path, html string
	header     http.Header
}

func (r *testRealm) stranger() *client {
	return &client{Client: http.Client{Jar: must(cookiejar.New(nil))(r.t)}, t: r.t, addr: r.node.Addr, header: http.Header{}}
}

func (r *testRealm) signIn(login string) *client {
	c := r.stranger()
	require.Equal(r.t, console.Root, c.post("signin", "login", login, "password", password).path)
	return c
}

func (c *client) get(path string) reply { return c.do(http.MethodGet, path, "") }

// post sends a form of names and values.
func (c *client) post(path string, pairs ...string) reply {
	form := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		form.Set(pairs[i], pairs[i+1])
	}
	return c.do(http.MethodPost, path, form.Encode())
}

func (c *client) do(method, path, body string) reply {
	c.t.Helper()
	request := must(http.NewRequestWithContext(c.t.Context(), method, "http://"+c.addr+console.Root+path, strings.NewReader(body)))(c.t)
	request.Header = c.header.Clone()
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := c.Do(request)
	require.NoError(c.t, err)
	defer response.Body.Close()
	return reply{response.StatusCode, response.Request.URL.Path, string(must(io.ReadAll(response.Body))(c.t)), response.Header}
}

func (c *client) signedIn() bool { return c.get("characters").path != console.Root+"signin" }
