package console_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/internal/console"
)

// startChromium runs one browser until the test ends.
func startChromium(t *testing.T) context.Context {
	path, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("the browser tests need chromium on PATH")
	}
	require.NoError(t, err, "with CI set, the browser tests never skip")
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WindowSize(1280, 800),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // as root it will not start otherwise
	})
	allocator, release := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(release)
	browser, quit := chromedp.NewContext(allocator)
	t.Cleanup(quit)
	require.NoError(t, chromedp.Do(browser))
	return browser
}

// A tab is on one realm's console.
type tab struct {
	t    *testing.T
	ctx  context.Context
	root string
}

// openTab fails the test if any page breaks its security policy or throws an exception.
func openTab(browser context.Context, t *testing.T, r *testRealm) *tab {
	ctx, closeTab := chromedp.NewContext(browser)
	ctx, cancel := context.WithTimeout(ctx, 2*patience)
	messages, done := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(done)
		for message, err := range messages {
			if err != nil {
				return
			}
			assert.False(t, message.Source == "security" || message.Type == chromedp.ConsoleException, message.Text)
		}
	}()
	t.Cleanup(func() {
		closeTab()
		cancel()
		<-done
	})
	return &tab{t, ctx, "http://" + r.node.Addr + console.Root}
}

// load does something that loads a page, and waits for that.
func (b *tab) load(action chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	must(chromedp.RunResponse(b.ctx, action))(b.t)
}

func (b *tab) open(path string) { b.load(chromedp.Navigate(b.root + path)) }

// press activates the link or button with a label, by keyboard.
func (b *tab) press(label string) {
	b.t.Helper()
	require.True(b.t, eval[bool](b, `(e => (e?.focus(), !!e))([...document.querySelectorAll("main a, main button")].find(e => (e.ariaLabel ?? e.textContent) == %q))`, label),
		"no %q in:\n%s", label, b.text("main"))
	b.load(chromedp.KeyEvent(kb.Enter))
}

// fill types into a field, and presses Enter.
func (b *tab) fill(name, text string) {
	b.t.Helper()
	eval[any](b, `document.querySelector("main [name=%s]").focus()`, name)
	require.NoError(b.t, chromedp.Do(b.ctx, chromedp.KeyEvent(text)))
	b.load(chromedp.KeyEvent(kb.Enter))
}

func (b *tab) signIn(login string) {
	b.open("signin")
	b.fill("login", login+kb.Tab+password)
}

func eval[T any](b *tab, format string, args ...any) T {
	b.t.Helper()
	return must(chromedp.Run(b.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...))))(b.t)
}

func (b *tab) text(selector string) string {
	return eval[string](b, `document.querySelector(%q).innerText`, selector)
}

// await waits until an element's text matches a pattern, with no reload.
func (b *tab) await(selector, pattern string) {
	b.t.Helper()
	_, err := chromedp.Run(b.ctx, chromedp.Poll[bool](fmt.Sprintf(`RegExp(%q).test(document.querySelector(%q).textContent)`, pattern, selector),
		chromedp.WithPollingInterval(glance), chromedp.WithPollingTimeout(patience)))
	require.NoError(b.t, err, "%s never matched %s", selector, pattern)
}

// photograph keeps the page in light and dark, under `go test -artifacts`.
func (b *tab) photograph(name string) {
	if flag.Lookup("test.artifacts").Value.String() != "true" {
		return
	}
	for _, scheme := range []string{"light", "dark"} {
		must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
		}))(b.t)
		png := must(chromedp.Run(b.ctx, chromedp.FullScreenshot(100)))(b.t)
		require.NoError(b.t, os.WriteFile(filepath.Join(b.t.ArtifactDir(), name+"-"+scheme+".png"), png, 0o600))
	}
}
