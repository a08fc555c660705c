package exec

import (
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/cursor"
	"github.com/pgflat/pgflat/exec/explain"
	"github.com/pgflat/pgflat/internal/pgerr"
)

func (s *Session) explain(n *pg.ExplainStmt, p *portal) (result, error) {
	options, err := explain.ParseOptions(n.Options)
	if err != nil {
		return result{}, err
	}
	st, params := p.stmt, p.params
	if execute := n.Query.GetExecuteStmt(); execute != nil {
		if st, params, err = s.applyArguments(execute); err != nil {
			return result{}, err
		}
	}
	if st.binding == nil || st.query == nil {
		return result{}, pgerr.Unsupported("EXPLAIN of " + statementName(n.Query))
	}
	start := time.Now()
	planned, runtime, err := s.plan(st.binding, params)
	if err != nil {
		return result{}, err
	}
	subject := explain.Subject{Plan: planned, Snapshot: runtime.Snapshot, Context: &s.codec, Planning: time.Since(start)}
	if runtime.Analyze = options.Analyze; options.Analyze {
		if writes(st.query) {
			if err := s.refuseIfReadOnly(verb(st.query)); err != nil {
				return result{}, err
			}
		}
		if subject.Execution, err = complete(planned, runtime); err != nil {
			return result{}, err
		}
		subject.Running = time.Since(start) - subject.Planning
	}
	lines, err := options.Render(subject)
	if err != nil {
		return result{}, err
	}
	return result{tag: "EXPLAIN", rows: cursor.Over(&s.env, lines)}, nil
}
