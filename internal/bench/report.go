package bench

import (
	"fmt"
	"slices"
	"time"

	"github.com/nexus/nexus/internal/output"
)

// A Report has the figures of the workloads that ran.
type Report struct {
	Save  *Rate  `json:"save,omitempty"`
	Load  *Rate  `json:"load,omitempty"`
	Trade *Rate  `json:"trade,omitempty"`
	Bank  *Rate  `json:"bank,omitempty"`
	Login *Login `json:"login,omitempty"`
	// Handoff is from asking one host until the next has the character.
	Handoff *Latency `json:"handoff,omitempty"`
	Online  *Online  `json:"online,omitempty"`

	Characters   int     `json:"characters"`
	Hosts        int     `json:"hosts"`
	Items        int     `json:"items_each"`
	ServerPeakMB float64 `json:"server_peak_mb,omitempty"`
	// Verified counts the keys that were found in the database as they were confirmed.
	Verified int `json:"verified_keys"`
}

// A Rate is the best throughput among the windows tried, with the latencies at that throughput.
type Rate struct {
	PerSecond int     `json:"per_second"`
	LoneP50Ms float64 `json:"lone_p50_ms"`
	InFlight  int     `json:"in_flight"`
	Latency
}

// Login is every character claimed, up to 10,000 at once.
type Login struct {
	Seconds float64 `json:"seconds"`
	Latency
}

// Online is every character autosaving. The backlog is the rounds that are unanswered.
type Online struct {
	PerSecond    int `json:"per_second"`
	PeakBacklog  int `json:"peak_backlog"`
	FinalBacklog int `json:"final_backlog"`
	Latency
}

// Latency is from asking until the game has polled the answer.
type Latency struct {
	P50Ms float64 `json:"p50_ms"`
	P90Ms float64 `json:"p90_ms"`
	P99Ms float64 `json:"p99_ms"`
	MaxMs float64 `json:"max_ms"`
}

func summarize(latencies []time.Duration) Latency {
	if len(latencies) == 0 {
		return Latency{}
	}
	slices.Sort(latencies)
	at := func(percent int) float64 {
		return float64(latencies[min(len(latencies)*percent/100, len(latencies)-1)].Microseconds()) / 1000
	}
	return Latency{at(50), at(90), at(99), at(100)}
}

// Tables lays the report out for people.
func (r Report) Tables() []output.Table {
	figures := output.Table{{"WORKLOAD", "PER SECOND", "P50 MS", "P90 MS", "P99 MS", "MAX MS", "NOTES"}}
	add := func(name string, perSecond int, l Latency, notes string, args ...any) {
		row := []string{name, fmt.Sprint(perSecond)}
		for _, ms := range []float64{l.P50Ms, l.P90Ms, l.P99Ms, l.MaxMs} {
			row = append(row, fmt.Sprintf("%.2f", ms))
		}
		figures = append(figures, append(row, fmt.Sprintf(notes, args...)))
	}
	addRate := func(name string, rate *Rate) {
		if rate != nil {
			add(name, rate.PerSecond, rate.Latency, "%d in flight; alone, the median is %.2f ms", rate.InFlight, rate.LoneP50Ms)
		}
	}
	if l := r.Login; l != nil {
		add("login", int(float64(r.Characters)/max(l.Seconds, 0.001)), l.Latency, "all in %.2f s", l.Seconds)
	}
	addRate("save", r.Save)
	addRate("load", r.Load)
	addRate("trade", r.Trade)
	addRate("bank", r.Bank)
	if h := r.Handoff; h != nil {
		add("handoff", int(1000/max(h.P50Ms, 0.001)), *h, "one at a time")
	}
	if o := r.Online; o != nil {
		add("online", o.PerSecond, o.Latency, "the backlog peaked at %d and ended at %d", o.PeakBacklog, o.FinalBacklog)
	}
	notes := output.Line("%d characters with %d items each, on %d hosts. All %d keys are stored as they were confirmed.", r.Characters, r.Items, r.Hosts, r.Verified)
	if r.ServerPeakMB > 0 {
		notes = append(notes, output.Line("The server's memory peaked at %.0f MB.", r.ServerPeakMB)...)
	}
	return []output.Table{figures, notes}
}
