package bind

import (
	"cmp"
	"math"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind/internal/build"
	"github.com/pgflat/pgflat/sql/bind/internal/scope"
	"github.com/pgflat/pgflat/sql/bind/internal/typing"
	"github.com/pgflat/pgflat/sql/parse"
)

var joinKinds = map[pg.JoinType]expr.JoinKind{
	pg.JoinType_JOIN_INNER: expr.InnerJoin, pg.JoinType_JOIN_LEFT: expr.LeftJoin,
	pg.JoinType_JOIN_RIGHT: expr.RightJoin, pg.JoinType_JOIN_FULL: expr.FullJoin,
}

func (b *queryBinder) join(n *pg.JoinExpr, lateral []scope.Entry) (expr.Source, []scope.Entry) {
	join := &expr.Join{Kind: joinKinds[n.Jointype]}
	padsLeft, padsRight := join.Kind == expr.RightJoin || join.Kind == expr.FullJoin, join.Kind == expr.LeftJoin || join.Kind == expr.FullJoin
	side := func(node *pg.Node, padded bool, lateral []scope.Entry) (expr.Source, []scope.Entry) {
		if padded {
			defer b.behind("an outer join")()
		}
		return b.fromItem(node, lateral)
	}
	var left, right []scope.Entry
	join.Left, left = side(n.Larg, padsLeft, lateral)
	if padsLeft {
		lateral = slices.Concat(lateral, scope.Barred(left))
	} else {
		lateral = slices.Concat(lateral, left)
	}
	join.Right, right = side(n.Rarg, padsRight, lateral)
	scope.CheckConflicts(left, right)
	entries := slices.Concat(left, right)
	b.scope.Visible = entries

	l, r := left[len(left)-1].Item, right[len(right)-1].Item
	using := parse.Words(n.UsingClause)
	if n.IsNatural {
		using = commonNames(l, r)
	}
	joined := b.scope.NewItem(cmp.Or(n.Alias.GetAliasname(), "unnamed_join"), nil)
	if joined.Columns = b.joinColumns(join, using, l, r); n.Quals != nil {
		join.On = b.condition(joinClause, n.Quals, "JOIN/ON")
	}
	for i, e := range entries {
		e.IsPadded = e.IsPadded || padsLeft && i < len(left) || padsRight && i >= len(left)
	}
	return join, b.joinEntries(n, joined, entries)
}

// joinEntries returns what is visible of a join: its alias alone or else, by name, its parts.
func (b *queryBinder) joinEntries(n *pg.JoinExpr, joined *scope.Item, parts []scope.Entry) []scope.Entry {
	if n.Alias != nil {
		joined.Rename("join expression", n.Alias.Colnames)
		return joined.InFull()
	}
	parts = slices.DeleteFunc(parts, func(e scope.Entry) bool { return !e.ByName })
	for i := range parts {
		parts[i].ByColumn = false
	}
	if alias := n.JoinUsingAlias; alias != nil {
		merged := []scope.Entry{{Item: &scope.Item{Name: alias.Aliasname, Columns: joined.Columns[:len(n.UsingClause)]}, ByName: true}}
		scope.CheckConflicts(parts, merged)
		parts = append(parts, merged...)
	}
	return append(parts, scope.Entry{Item: joined, ByColumn: true})
}

func commonNames(left, right *scope.Item) (names []string) {
	for _, l := range left.Columns {
		if slices.ContainsFunc(right.Columns, func(r scope.Column) bool { return r.Name == l.Name }) {
			names = append(names, l.Name)
		}
	}
	return names
}

// joinColumns sets the condition for USING, and returns the merged columns followed by the others.
func (b *queryBinder) joinColumns(join *expr.Join, using []string, left, right *scope.Item) (columns []scope.Column) {
	var conditions []*expr.Expr
	for i, name := range using {
		if slices.Contains(using[:i], name) {
			panic(pgerr.New(pgerr.DuplicateColumn, `column name "%s" appears more than once in USING clause`, name))
		}
		l, r := b.scope.Use(left.UsingColumn(name, "left"), expr.Nowhere), b.scope.Use(right.UsingColumn(name, "right"), expr.Nowhere)
		conditions = append(conditions, b.argumentOf("JOIN/USING", b.calls.Operate(typing.Symbol("=", expr.Nowhere), l, r), types.Bool.Type))
		merged := b.casts.Unified(expr.Coalesce, "JOIN/USING", []*expr.Expr{l, r})
		switch {
		case join.Kind == expr.FullJoin:
		case join.Kind == expr.RightJoin, join.Kind == expr.InnerJoin && merged.Args[0] != l && merged.Args[1] == r:
			merged = build.WithTypmod(merged.Args[1], merged.Typmod)
		default:
			merged = build.WithTypmod(merged.Args[0], merged.Typmod)
		}
		columns = append(columns, scope.Column{Name: name, Value: merged})
	}
	join.On = expr.Conjoin(conditions...)
	others := slices.DeleteFunc(slices.Concat(left.Columns, right.Columns), func(c scope.Column) bool { return slices.Contains(using, c.Name) })
	columns = slices.Insert(others, 0, columns...)
	if len(columns) > math.MaxInt16 {
		panic(pgerr.New(pgerr.ProgramLimitExceeded, "joins can have at most %d columns", math.MaxInt16))
	}
	return columns
}
