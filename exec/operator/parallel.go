package operator

import (
	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
)

// needsSession reports whether a node of an expression may be computed only by the session's own
// goroutine. Any other needs no more than a copy of the Env, while the session waits.
func needsSession(e *expr.Expr) bool {
	switch f := e.Func; {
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

// staysInSession is needsSession for a spread, whose lanes wait until shared values are known.
func staysInSession(e *expr.Expr) bool { return needsSession(e) && !isSharedValue(e) }
