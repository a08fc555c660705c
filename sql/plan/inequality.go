package plan

import (
	"slices"

	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

// Some conditions keep a value between two others without comparing it. The inequalities that follow
// from them are for finding rows; they cannot be run.

var lessOrEqual = expr.Routine{Comparison: expr.Less | expr.Equal, Strict: true}

func atMost(a, b *expr.Expr) *expr.Expr { return expr.NewCall(&lessOrEqual, types.Bool.Type, a, b) }

// callOf calls the first built-in of a name, which must return the type of its first argument, or one like it.
func callOf(name string, args ...*expr.Expr) *expr.Expr {
	return expr.NewCall(&builtin.Functions(name)[0].Routine, args[0].Type, args...)
}

// inequalities returns those that follow from OVERLAPS, a match with the start of a text, or lying in a network.
func inequalities(c *expr.Expr) []*expr.Expr {
	if c.Kind != expr.Call || c.Func.OID != 0 {
		return nil
	}
	isUnlike := func(arg *expr.Expr) bool { return !arg.Type.Is(c.Args[0].Type) }
	if c.Func.Name == "overlaps" && !slices.ContainsFunc(c.Args, isUnlike) {
		end := func(kind expr.Kind, period []*expr.Expr) *expr.Expr { return expr.New(kind, period[0].Type, period...) }
		a, b := c.Args[:2], c.Args[2:]
		return []*expr.Expr{atMost(end(expr.Least, a), end(expr.Greatest, b)), atMost(end(expr.Least, b), end(expr.Greatest, a))}
	}
	if start := startOf(c); start != nil && !c.Args[0].Type.Underlying().Is(types.Bpchar) {
		const aboveAll = "\xff" // which is no byte of UTF-8
		return []*expr.Expr{atMost(start, c.Args[0]), atMost(c.Args[0], callOf("textcat", start, textConst(aboveAll)))}
	}
	return networkEnds(c)
}

// networkEnds returns the inequalities of an address that c places in a network.
func networkEnds(c *expr.Expr) []*expr.Expr {
	if c.Kind != expr.Call || c.Func.OID != 0 {
		return nil
	}
	var address, network *expr.Expr
	switch c.Func.Name {
	case "network_sub", "network_subeq":
		address, network = c.Args[0], c.Args[1]
	case "network_sup", "network_supeq":
		network, address = c.Args[0], c.Args[1]
	default:
		return nil
	}
	last := callOf("set_masklen", callOf("broadcast", network), expr.NewConst(types.Int4.Column(-1)))
	return []*expr.Expr{atMost(callOf("network", network), address), atMost(address, last)}
}
