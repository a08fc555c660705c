// Package explain describes plans, in the layouts of PostgreSQL's EXPLAIN.
//
// Invariants:
//   - It runs nothing. Under ANALYZE it reads the counts of an execution that the caller has completed.
package explain

import (
	"strings"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/operator"
	"github.com/pgflat/pgflat/exec/option"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
	"github.com/pgflat/pgflat/storage"
)

// Options is what an EXPLAIN statement asks for.
type Options struct {
	Analyze                         bool
	verbose, costs, timing, summary bool
	json                            bool
}

// ParseOptions reads the options of an EXPLAIN statement.
func ParseOptions(nodes []*pg.Node) (o Options, err error) {
	list, err := option.List(nodes)
	if err != nil {
		return o, err
	}
	given := map[string]bool{}
	for _, opt := range list {
		switch opt.Name {
		case "format":
			o.json, err = isJSON(opt)
		// There are no buffers, and the last three would only add lines.
		case "analyze", "verbose", "costs", "timing", "summary", "buffers", "wal", "settings", "memory":
			given[opt.Name], err = opt.Bool()
		case "generic_plan", "serialize":
			err = pgerr.Unsupported("EXPLAIN option " + strings.ToUpper(opt.Name))
		default:
			err = pgerr.New(pgerr.SyntaxError, `unrecognized EXPLAIN option "%s"`, opt.Name).At(opt.Location)
		}
		if err != nil {
			return o, err
		}
	}
	setting := func(name string, fallback bool) bool {
		value, ok := given[name]
		return value || !ok && fallback
	}
	o.Analyze, o.verbose, o.costs = given["analyze"], given["verbose"], setting("costs", true)
	o.timing, o.summary = setting("timing", o.Analyze), setting("summary", o.Analyze)
	for _, name := range []string{"wal", "timing"} {
		if given[name] && !o.Analyze {
			return o, pgerr.New(pgerr.InvalidParameterValue, "EXPLAIN option %s requires ANALYZE", strings.ToUpper(name))
		}
	}
	return o, nil
}

func isJSON(opt option.Option) (bool, error) {
	switch format, err := opt.Text(); {
	case err != nil || format == "text" || format == "json":
		return format == "json", err
	case format == "xml" || format == "yaml":
		return false, pgerr.Unsupported("EXPLAIN format " + strings.ToUpper(format))
	default:
		return false, pgerr.New(pgerr.InvalidParameterValue, `unrecognized value for EXPLAIN option "format": "%s"`, format).At(opt.Location)
	}
}

// Field returns the one column of the result.
func (o Options) Field() types.Field {
	if o.json {
		return types.Field{Name: "QUERY PLAN", Type: types.JSON.Type, Typmod: types.NoTypmod}
	}
	return types.Field{Name: "QUERY PLAN", Type: types.Text.Type, Typmod: types.NoTypmod}
}

// Subject is a plan and what is known of running it.
type Subject struct {
	Plan     *plan.Plan
	Snapshot *storage.Snapshot
	Context  *types.Context
	// Execution has run to its end, if the options say Analyze.
	Execution         *operator.Execution
	Planning, Running time.Duration
}

// Render returns the rows of the result.
func (o Options) Render(s Subject) (*types.Column, error) {
	root := describePlan(o, s)
	var summary []property
	if o.summary {
		summary = append(summary, duration("Planning Time", s.Planning))
		if o.Analyze {
			summary = append(summary, duration("Execution Time", s.Running))
		}
	}
	if o.json {
		column := types.JSON.NewColumn(1)
		text, err := o.jsonDocument(root, summary)
		if err != nil {
			return nil, err
		}
		return column, column.ParseText(s.Context, text, types.NoTypmod)
	}
	lines := o.appendText(nil, root, 0)
	for _, p := range summary {
		lines = append(lines, p.name+": "+p.text+" ms")
	}
	return types.Text.Column(lines...), nil
}
