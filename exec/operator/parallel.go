package operator

import (
	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
)

// needsSession reports whether a node of an expression may be computed only by the session's own
// goroutine. Any other needs no more than a copy of the Env, and its sharedValues known, while the session waits.
func needsSession(e *expr.Expr) bool {
	switch f := e.Func; {
	case isSharedValue(e):
		return false
	case e.Kind == expr.Subplan || e.Type.NamesObjects():
		return true
	case f == nil:
		return false
	default:
		return f.OID != 0 || f.Volatility == expr.Volatile || f.Volatility == expr.Stable && !builtin.Of(f).SelfContained
	}
}

// isSharedValue reports whether a node is a subquery with one value for all rows.
func isSharedValue(e *expr.Expr) bool { return e.Kind == expr.Subplan && len(e.Args) == 0 }

// sharedValues is the subqueries with one value, by index. Until they are known, one goroutine at a time may use them.
type sharedValues map[int]*subplan

// note adds those of an expression that has been compiled.
func (values *sharedValues) note(b builder, root *expr.Expr) {
	root.Contains(func(e *expr.Expr) bool {
		if isSharedValue(e) && b.subplans[e.Index] != nil {
			put(values, e.Index, b.subplans[e.Index])
		}
		return false
	})
}

func (values sharedValues) known() bool {
	for _, value := range values {
		if !value.isKnown() {
			return false
		}
	}
	return true
}
