package bind

import (
	"cmp"
	"math"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

var joinKinds = map[pg.JoinType]expr.JoinKind{
	pg.JoinType_JOIN_INNER: expr.InnerJoin, pg.JoinType_JOIN_LEFT: expr.LeftJoin,
	pg.JoinType_JOIN_RIGHT: expr.RightJoin, pg.JoinType_JOIN_FULL: expr.FullJoin,
}

func (b *Binder) join(n *pg.JoinExpr, lateral []entry) (expr.Source, []entry) {
	join := &expr.Join{Kind: joinKinds[n.Jointype]}
	padsLeft, padsRight := join.Kind == expr.RightJoin || join.Kind == expr.FullJoin, join.Kind == expr.LeftJoin || join.Kind == expr.FullJoin
	side := func(node *pg.Node, padded bool, lateral []entry) (expr.Source, []entry) {
		if padded {
			defer b.behind("an outer join")()
		}
		return b.fromItem(node, lateral)
	}
	var left, right []entry
	join.Left, left = side(n.Larg, padsLeft, lateral)
	if padsLeft {
		lateral = slices.Concat(lateral, barred(left))
	} else {
		lateral = slices.Concat(lateral, left)
	}
	join.Right, right = side(n.Rarg, padsRight, lateral)
	checkConflicts(left, right)
	entries := slices.Concat(left, right)
	b.scope.visible = entries

	l, r := left[len(left)-1].item, right[len(right)-1].item
	using := words(n.UsingClause)
	if n.IsNatural {
		using = commonNames(l, r)
	}
	joined := b.newItem(cmp.Or(n.Alias.GetAliasname(), "unnamed_join"), nil)
	if joined.columns = b.joinColumns(join, using, l, r); n.Quals != nil {
		join.On = b.condition(joinClause, n.Quals, "JOIN/ON")
	}
	for i, e := range entries {
		e.isPadded = e.isPadded || padsLeft && i < len(left) || padsRight && i >= len(left)
	}
	return join, b.joinEntries(n, joined, entries)
}

// joinEntries returns what is visible of a join: its alias alone or else, by name, its parts.
func (b *Binder) joinEntries(n *pg.JoinExpr, joined *item, parts []entry) []entry {
	if n.Alias != nil {
		joined.rename("join expression", n.Alias.Colnames)
		return joined.inFull()
	}
	parts = slices.DeleteFunc(parts, func(e entry) bool { return !e.byName })
	for i := range parts {
		parts[i].byColumn = false
	}
	if alias := n.JoinUsingAlias; alias != nil {
		merged := []entry{{item: &item{name: alias.Aliasname, columns: joined.columns[:len(n.UsingClause)]}, byName: true}}
		checkConflicts(parts, merged)
		parts = append(parts, merged...)
	}
	return append(parts, entry{item: joined, byColumn: true})
}

func commonNames(left, right *item) (names []string) {
	for _, l := range left.columns {
		if slices.ContainsFunc(right.columns, func(r column) bool { return r.name == l.name }) {
			names = append(names, l.name)
		}
	}
	return names
}

// joinColumns sets the condition for USING, and returns the merged columns followed by the others.
func (b *Binder) joinColumns(join *expr.Join, using []string, left, right *item) (columns []column) {
	var conditions []*expr.Expr
	for i, name := range using {
		if slices.Contains(using[:i], name) {
			panic(pgerr.New(pgerr.DuplicateColumn, `column name "%s" appears more than once in USING clause`, name))
		}
		l, r := b.scope.use(left.usingColumn(name, "left"), nowhere), b.scope.use(right.usingColumn(name, "right"), nowhere)
		conditions = append(conditions, b.argumentOf("JOIN/USING", b.operate(symbol("=", nowhere), l, r), types.Bool.Type))
		merged := b.unified(expr.Coalesce, "JOIN/USING", []*expr.Expr{l, r})
		switch {
		case join.Kind == expr.FullJoin:
		case join.Kind == expr.RightJoin, join.Kind == expr.InnerJoin && merged.Args[0] != l && merged.Args[1] == r:
			merged = withTypmod(merged.Args[1], merged.Typmod)
		default:
			merged = withTypmod(merged.Args[0], merged.Typmod)
		}
		columns = append(columns, column{name: name, value: merged})
	}
	join.On = expr.Conjoin(conditions...)
	for _, c := range slices.Concat(left.columns, right.columns) {
		if !slices.Contains(using, c.name) {
			columns = append(columns, c)
		}
	}
	if len(columns) > math.MaxInt16 {
		panic(pgerr.New(pgerr.ProgramLimitExceeded, "joins can have at most %d columns", math.MaxInt16))
	}
	return columns
}

func (it *item) usingColumn(name, side string) *column {
	named := func(c column) bool { return c.name == name }
	i := slices.IndexFunc(it.columns, named)
	if i < 0 {
		panic(pgerr.New(pgerr.UndefinedColumn, `column "%s" specified in USING clause does not exist in %s table`, name, side))
	}
	if slices.ContainsFunc(it.columns[i+1:], named) {
		panic(pgerr.New(pgerr.AmbiguousColumn, `common column name "%s" appears more than once in %s table`, name, side))
	}
	return &it.columns[i]
}
