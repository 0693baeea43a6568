package console

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	adminapi "github.com/nexus/nexus/api/admin"
)

const (
	// window is how far back the plots go.
	window = 5 * time.Minute
	// maxReportAge is the age at which a node's report no longer counts.
	maxReportAge = 5 * time.Second
)

// A sample sums up the nodes that were reporting at one moment.
type sample struct {
	at time.Time
	pace
	backlog int64
	outage  bool
}

// A pace is work done each second.
type pace struct{ saves, commits, commitSeconds float64 }

// latency is the mean time that a commit took, in seconds.
func (p pace) latency() float64 {
	if p.commits == 0 {
		return 0
	}
	return p.commitSeconds / p.commits
}

// A trend turns the nodes' running totals into the recent past of the realm.
type trend struct {
	mu      sync.Mutex
	samples []sample
	nodes   map[string]progress
}

// progress is a node's last report, and its pace since the one before.
type progress struct {
	report *adminapi.NodeReport
	pace
	heardAt time.Time // by this node's clock, which may differ from that one's
}

func (t *trend) add(now time.Time, reports []*adminapi.NodeReport) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s, nodes := sample{at: now}, make(map[string]progress, len(reports))
	for _, report := range reports {
		node := t.nodes[report.Id].after(report, now)
		if nodes[report.Id] = node; now.Sub(node.heardAt) < maxReportAge {
			s.pace = pace{s.saves + node.saves, s.commits + node.commits, s.commitSeconds + node.commitSeconds}
			s.backlog += report.Backlog.GetSets()
			s.outage = s.outage || report.DatabaseError != ""
		}
	}
	t.nodes = nodes
	t.samples = append(slices.DeleteFunc(t.samples, func(s sample) bool { return now.Sub(s.at) > window }), s)
}

// after keeps the pace if the node has said nothing new, since its ticks and ours are not in step.
func (p progress) after(report *adminapi.NodeReport, now time.Time) progress {
	if p.report == nil {
		return progress{report: report, heardAt: now}
	}
	seconds := report.ReportedAt.AsTime().Sub(p.report.ReportedAt.AsTime()).Seconds()
	if seconds <= 0 {
		return p
	}
	was, is := p.report.Totals, report.Totals
	return progress{report, pace{
		float64(is.GetSaves()-was.GetSaves()) / seconds,
		float64(is.GetCommits()-was.GetCommits()) / seconds,
		(is.GetCommitSeconds() - was.GetCommitSeconds()) / seconds,
	}, now}
}

func (t *trend) recent() []sample {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.samples)
}

// A plot is drawn in a box that is a unit wide for each second of the window, and plotHeight high.
const plotHeight = 100

type plot struct {
	Title, Now    string
	Top, Middle   string // the labels of the scale
	Line, Area    string // SVG paths
	Outages       string
	Width, Height float64
}

func newPlot(title string, samples []sample, value func(sample) float64, format func(float64) string) plot {
	p := plot{Title: title, Now: format(0), Width: window.Seconds(), Height: plotHeight}
	if len(samples) == 0 {
		return p
	}
	var highest float64
	for _, s := range samples {
		highest = max(highest, value(s))
	}
	top, last := roundUp(highest), samples[len(samples)-1]
	x := func(s sample) float64 { return p.Width - last.at.Sub(s.at).Seconds() }
	var line, outages strings.Builder
	for i, s := range samples {
		fmt.Fprintf(&line, " %.1f,%.1f", x(s), plotHeight*(1-value(s)/top))
		if s.outage && i > 0 {
			fmt.Fprintf(&outages, "M%.1f,0V%dH%.1fV0Z", x(samples[i-1]), plotHeight, x(s))
		}
	}
	p.Now, p.Top, p.Middle = format(value(last)), format(top), format(top/2)
	p.Line, p.Outages = "M"+line.String(), outages.String()
	p.Area = fmt.Sprintf("%sV%dH%.1fZ", p.Line, plotHeight, x(samples[0]))
	return p
}

// roundUp returns a top for the scale whose half is round too.
func roundUp(highest float64) float64 {
	if highest <= 0 {
		return 2
	}
	step := 2 * math.Pow(10, math.Floor(math.Log10(highest)))
	return step * math.Ceil(highest/step)
}
