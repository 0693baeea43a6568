package console

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"google.golang.org/protobuf/types/known/timestamppb"

	adminapi "github.com/nexus/nexus/api/admin"
)

func TestTheTrendSumsTheNodesThatAreHeardFrom(t *testing.T) {
	start := time.Now()
	second := func(n int) time.Time { return start.Add(time.Duration(n) * time.Second) }
	// Each node has been up for long, and does 100 saves a second in 10 commits of 2 ms.
	report := func(id string, n int) *adminapi.NodeReport {
		return &adminapi.NodeReport{
			Id: id, ReportedAt: timestamppb.New(second(n)), Backlog: &adminapi.Backlog{Sets: 3},
			Totals: &adminapi.Totals{Saves: int64(1e6 + 100*n), Commits: int64(10 * n), CommitSeconds: 0.02 * float64(n)},
		}
	}
	var trend trend
	var saves []float64
	for n := range 8 {
		trend.add(second(n), []*adminapi.NodeReport{report("steady", n), report("falls silent", min(n, 2))})
		saves = append(saves, trend.recent()[n].saves)
	}
	assert.Equal(t, []float64{0, 200, 200, 200, 200, 200, 200, 100}, saves)
	assert.InDelta(t, 0.002, trend.recent()[1].latency(), 1e-9)
	assert.EqualValues(t, 6, trend.recent()[1].backlog)

	trend.add(second(1000), nil)
	assert.Len(t, trend.recent(), 1)
}

func TestAPlotEndsNowAndScalesToItsHighestValue(t *testing.T) {
	now := time.Now()
	samples := []sample{{at: now.Add(-time.Minute), backlog: 10}, {at: now, backlog: 35, outage: true}}
	p := newPlot("", samples, func(s sample) float64 { return float64(s.backlog) }, func(n float64) string { return fmt.Sprint(n) })
	assert.Equal(t, []string{"35", "40", "M 240.0,75.0 300.0,12.5", "M240.0,0V100H300.0V0Z"}, []string{p.Now, p.Top, p.Line, p.Outages})
}
