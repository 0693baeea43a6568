package cmd

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// addProgressFlag lets a command use newProgress.
func addProgressFlag(cmd *cobra.Command) {
	cmd.Flags().Bool("progress", term.IsTerminal(int(os.Stderr.Fd())), "draw a progress bar (the default on a terminal)")
}

// A progress is a bar on standard error, which appears when it first has something to show.
type progress struct {
	cmd   *cobra.Command
	label string
	bar   *progressbar.ProgressBar
}

func newProgress(cmd *cobra.Command, label string) *progress {
	return &progress{cmd: cmd, label: label}
}

func (p *progress) set(done, total int) {
	if wanted, _ := p.cmd.Flags().GetBool("progress"); !wanted {
		return
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions(total, progressbar.OptionSetWriter(p.cmd.ErrOrStderr()),
			progressbar.OptionSetDescription(p.label), progressbar.OptionThrottle(100*time.Millisecond))
	}
	_ = p.bar.Set(done) // the work goes on if its bar cannot be drawn
}

// end fills the bar if the work succeeded, and leaves its line.
func (p *progress) end(err error) {
	if p.bar == nil {
		return
	}
	if err == nil {
		_ = p.bar.Finish()
	}
	p.cmd.PrintErrln()
}
