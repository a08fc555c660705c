package operator

import (
	"time"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

// Stats is what EXPLAIN ANALYZE reports of a node, summed over its loops. Times include its inputs.
type Stats struct {
	Rows, Loops int64
	// Removed is how many rows a scan has itself found to fail the filter above it.
	Removed int64
	// Startup is the time to the first batch of each loop.
	Startup, Total time.Duration
	Counters       []Counter
}

// Counter is a fact that one kind of operator reports. Text, if set, stands in for Value.
type Counter struct {
	Name  string
	Value int64
	Text  string
}

// counting is an operator with counters, which it sums over its loops.
type counting interface{ counters() []Counter }

// Stats returns what has been measured of node: nothing, unless Runtime.Analyze is set.
func (x *Execution) Stats(node plan.Node) Stats {
	if stats := x.stats[node]; stats != nil {
		return *stats
	}
	return Stats{}
}

type measured struct {
	inner    operator
	stats    *Stats
	starting bool
}

func (b builder) measure(node plan.Node, op operator) operator {
	if b.stats[node] == nil {
		put(&b.stats, node, &Stats{})
	}
	return &measured{inner: op, stats: b.stats[node]}
}

func (m *measured) Open() error {
	m.stats.Loops++
	m.starting = true
	defer m.record(time.Now())
	return m.inner.Open()
}

func (m *measured) Next() (*types.Batch, error) {
	start := time.Now()
	batch, err := m.inner.Next()
	m.record(start)
	if m.starting = false; batch != nil {
		m.stats.Rows += int64(len(batch.Rows))
	}
	return batch, err
}

func (m *measured) record(start time.Time) {
	elapsed := time.Since(start)
	m.stats.Total += elapsed
	if m.starting {
		m.stats.Startup += elapsed
	}
	if op, ok := m.inner.(counting); ok {
		m.stats.Counters = op.counters()
	}
	if scan, ok := m.inner.(*indexScan); ok {
		m.stats.Removed = scan.top.removed()
	}
}
