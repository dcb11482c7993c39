// Package metrics counts what the log records, for Prometheus. No label holds a chat, a sender or a session.
package metrics

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/openclaw-go/openclaw/adapters/engine"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/eventlog"
	"github.com/openclaw-go/openclaw/projections/journal"
)

const namespace = "openclaw"

// Metrics is a gateway's counters.
type Metrics struct {
	registry *prometheus.Registry
	journal  journal.Journal

	events, messages, runs, calls, tokens, sends *prometheus.CounterVec
	commitTime, modelTime, queueWait, runTime    prometheus.Histogram
}

// New starts every count at zero.
func New(j journal.Journal) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return promauto.With(registry).NewCounterVec(prometheus.CounterOpts{Namespace: namespace, Name: name, Help: help}, labels)
	}
	seconds := func(name, help string, least float64) prometheus.Histogram {
		return promauto.With(registry).NewHistogram(prometheus.HistogramOpts{Namespace: namespace, Name: name, Help: help, Buckets: prometheus.ExponentialBuckets(least, 2.5, 12)})
	}
	return &Metrics{
		registry:   registry,
		journal:    j,
		events:     counter("events_total", "Events appended to the log.", "kind"),
		messages:   counter("messages_total", "Inbound messages, by what became of them.", "fate"),
		runs:       counter("runs_total", "Runs that have ended.", "outcome"),
		calls:      counter("model_calls_total", "Model calls, answered or by class of failure.", "result"),
		tokens:     counter("tokens_total", "Tokens that providers reported.", "provider", "type"),
		sends:      counter("sends_total", "Attempts to send, edit, delete or react.", "result"),
		commitTime: seconds("commit_seconds", "From an input to the sync of its events.", 0.0001),
		modelTime:  seconds("model_call_seconds", "Length of model calls.", 0.01),
		queueWait:  seconds("queue_wait_seconds", "From the arrival of a turn's first message until a run takes it.", 0.01),
		runTime:    seconds("run_seconds", "Length of runs, with their model calls and tools.", 0.05),
	}
}

// Observe counts one commit.
func (m *Metrics) Observe(events []event.Event, took time.Duration) {
	m.commitTime.Observe(took.Seconds())
	fate := func(name string, messages int) { m.messages.WithLabelValues(name).Add(float64(messages)) }
	for _, e := range events {
		m.events.WithLabelValues(string(e.Body.Kind())).Inc()
		switch body := e.Body.(type) {
		case *event.MessageRefused:
			fate("refused", 1)
		case *event.MessageDuplicate:
			fate("duplicate", 1)
		case *event.MessageKept:
			fate("history", 1)
		case *event.CommandHandled:
			fate("command", 1)
		case *event.QueueDropped:
			fate("dropped", len(body.Messages))
		case *event.RunStarted:
			fate("run", len(body.Intake.Turn.Parts))
			m.since(m.queueWait, body.Intake.Turn.ID, e, events[0])
		case *event.RunSteered:
			fate("steered", len(body.Intake.Turn.Parts))
			m.since(m.queueWait, body.Intake.Turn.ID, e, events[0])
		case *event.RunEnded:
			m.runs.WithLabelValues(string(body.Outcome)).Inc()
			m.since(m.runTime, body.Run, e, events[0])
		case *event.ModelAnswered:
			m.call("answered", body.Result)
			provider, _, _ := strings.Cut(body.Model, "/")
			usage := body.Answer.Usage
			m.tokens.WithLabelValues(provider, "input").Add(float64(max(usage.Input, 0)))
			m.tokens.WithLabelValues(provider, "output").Add(float64(max(usage.Output, 0)))
			m.tokens.WithLabelValues(provider, "cached").Add(float64(max(usage.CacheRead+usage.CacheWrite, 0)))
		case *event.ModelFailed:
			m.call(string(body.Failure.Fault), body.Result)
		case *event.ChunkSent:
			m.sends.WithLabelValues("sent").Inc()
		case *event.ChunkFailed:
			m.sends.WithLabelValues(string(body.Error.Fault)).Inc()
		}
	}
}

// since observes the time from an earlier event. The events of one commit, which begins with first, share their time.
func (m *Metrics) since(times prometheus.Histogram, earlier event.Seq, e, first event.Event) {
	if earlier >= first.Seq {
		times.Observe(0)
	} else if record, err := m.journal.Log.Get(eventlog.Seq(earlier)); err == nil {
		times.Observe(max(float64(e.At()-event.Time(record.ID.Time()))/1000, 0))
	}
}

func (m *Metrics) call(label string, result event.Result) {
	if result.Late {
		label = "late"
	}
	m.calls.WithLabelValues(label).Inc()
	m.modelTime.Observe(float64(result.TookMs) / 1000)
}

// Handler serves the counts, with gauges that are read off the engine at each scrape.
func (m *Metrics) Handler(running *engine.Engine, projectionLag func() time.Duration) http.Handler {
	m.registry.MustRegister(gauges{running, projectionLag})
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{DisableCompression: true})
}

type gauges struct {
	engine        *engine.Engine
	projectionLag func() time.Duration
}

func (g gauges) Describe(chan<- *prometheus.Desc) {}

func (g gauges) Collect(out chan<- prometheus.Metric) {
	gauge := func(name, help string, value float64, labels prometheus.Labels) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc(namespace+"_"+name, help, nil, labels), prometheus.GaugeValue, value)
	}
	now, backlog := event.Time(time.Now().UnixMilli()), g.engine.Backlog()
	gauge("runs_active", "Runs under way.", float64(backlog.Runs), nil)
	gauge("queue_depth", "Turns that are held or queued.", float64(backlog.Turns), nil)
	gauge("outbox_chunks", "Chunks that wait for a receipt.", float64(backlog.Chunks), nil)
	gauge("outbox_age_seconds", "Age of the oldest of them.", float64(now-cmp.Or(backlog.OldestChunk, now))/1000, nil)
	gauge("log_position", "Number of the last synced event.", float64(g.engine.Log.Synced()), nil)
	gauge("projection_lag_seconds", "How far the session files trail the log.", g.projectionLag().Seconds(), nil)
	for _, account := range g.engine.Accounts() {
		connected := 0.0
		if account.Connected {
			connected = 1
		}
		gauge("channel_connected", "Whether an account's link works.", connected, prometheus.Labels{"channel": account.Channel, "account": account.Account})
	}
}
