package server

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	dto "github.com/prometheus/client_model/go"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/realm"
	"github.com/nexus/nexus/writebehind"
)

type metrics struct {
	registry                *prometheus.Registry
	done                    map[writebehind.Kind]prometheus.Counter
	refusals, failures      *prometheus.CounterVec
	full                    prometheus.Counter
	batchSeconds, batchSets *prometheus.HistogramVec
}

func newMetrics(s *Server) *metrics {
	m := &metrics{registry: prometheus.NewRegistry(), done: map[writebehind.Kind]prometheus.Counter{}}
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(prometheus.WrapRegistererWithPrefix("nexus_", m.registry))

	done := with.NewCounterVec(prometheus.CounterOpts{Name: "sets_total", Help: "Change sets committed and loads served. Merged saves count once."}, []string{"kind"})
	for kind, name := range map[writebehind.Kind]string{
		writebehind.Save: "save", writebehind.Transfer: "transfer", writebehind.Change: "change", writebehind.Load: "load",
	} {
		m.done[kind] = done.WithLabelValues(name)
	}
	m.refusals = with.NewCounterVec(prometheus.CounterOpts{Name: "refusals_total", Help: "Refused requests of the queue."}, []string{"code"})
	m.full = with.NewCounter(prometheus.CounterOpts{Name: "full_total", Help: "Requests turned back because the queue was at a cap."})
	m.failures = with.NewCounterVec(prometheus.CounterOpts{Name: "batch_failures_total", Help: "Batches that failed and were retried."}, []string{"worker"})
	m.batchSeconds = with.NewHistogramVec(prometheus.HistogramOpts{
		Name: "batch_seconds", Help: "How long a batch took in the database.", Buckets: prometheus.ExponentialBuckets(0.00025, 2, 16),
	}, []string{"worker"})
	m.batchSets = with.NewHistogramVec(prometheus.HistogramOpts{
		Name: "batch_sets", Help: "Sets in a batch.", Buckets: prometheus.ExponentialBuckets(1, 2, 11),
	}, []string{"worker"})
	// A series that appeared with its first event would hide that event from rate() and increase().
	for code, name := range api.Code_name {
		if code != 0 {
			m.refusals.WithLabelValues(name)
		}
	}
	for _, worker := range []string{"save", "load"} {
		m.failures.WithLabelValues(worker)
		m.batchSeconds.WithLabelValues(worker)
		m.batchSets.WithLabelValues(worker)
	}

	gauge := func(name, help string, read func() float64) {
		with.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, read)
	}
	gauge("backlog_sets", "Sets that are queued or running.", func() float64 { return float64(s.queue.Backlog().Sets) })
	gauge("backlog_bytes", "Memory that counts against the queue's cap.", func() float64 { return float64(s.queue.Backlog().Bytes) })
	gauge("backlog_oldest_seconds", "Age of the oldest unanswered set.", func() float64 { return s.queue.Backlog().OldestAge.Seconds() })
	gauge("backlog_retrying_sets", "Sets that have failed by themselves.", func() float64 { return float64(s.backlog().RetryingSets) })
	gauge("database_up", "1 while the database answers and takes writes.", func() float64 { return up(s.db) })
	gauge("accounts_database_up", "1 while the database that holds the accounts answers and takes writes.", func() float64 { return up(s.db.Accounts()) })
	return m
}

func (m *metrics) answered(kind writebehind.Kind, answer *api.Answer) {
	if answer.Refusal != nil {
		m.refusals.WithLabelValues(answer.Refusal.Code.String()).Inc()
	} else if !answer.Later {
		m.done[kind].Inc()
	}
}

// committed counts each step of a round's transaction as a set.
func (m *metrics) committed(round *realm.Round, reply *api.SyncResponse) {
	m.done[writebehind.Save].Add(float64(max(len(round.Saves)-len(reply.Unsaved), 0)))
	for _, answer := range reply.Unsaved {
		m.answered(writebehind.Save, answer)
	}
	for i, step := range round.Requests {
		if answer := reply.Answers[i]; !step.Afterwards || answer.Refusal != nil {
			m.answered(kindOf(step.Work), answer)
		}
	}
}

func (m *metrics) observe(batch writebehind.Batch) {
	worker := "save"
	if batch.Load {
		worker = "load"
	}
	if batch.Err != nil {
		m.failures.WithLabelValues(worker).Inc()
		return
	}
	m.batchSeconds.WithLabelValues(worker).Observe(batch.Took.Seconds())
	m.batchSets.WithLabelValues(worker).Observe(float64(batch.Sets))
}

// totals repeats a few of the metrics for the node's report.
func (m *metrics) totals() *adminapi.Totals {
	commits := valueOf(m.batchSeconds.WithLabelValues("save").(prometheus.Metric)).Histogram
	totals := &adminapi.Totals{
		Saves:   int64(valueOf(m.done[writebehind.Save]).Counter.GetValue() + valueOf(m.done[writebehind.Transfer]).Counter.GetValue()),
		Commits: int64(commits.GetSampleCount()), CommitSeconds: commits.GetSampleSum(), Refusals: map[string]int64{},
	}
	refusals := make(chan prometheus.Metric, len(api.Code_name))
	m.refusals.Collect(refusals)
	close(refusals)
	for metric := range refusals {
		if refusal := valueOf(metric); refusal.Counter.GetValue() > 0 {
			totals.Refusals[refusal.Label[0].GetValue()] = int64(refusal.Counter.GetValue())
		}
	}
	return totals
}

func valueOf(metric prometheus.Metric) *dto.Metric {
	value := new(dto.Metric)
	_ = metric.Write(value) // Counters and histograms never fail to.
	return value
}

func up(db *repo.DB) float64 {
	if db.Reachable() != nil {
		return 0
	}
	return 1
}
