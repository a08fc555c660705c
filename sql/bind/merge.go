package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/sql/bind/internal/build"
	"github.com/pgflat/pgflat/sql/bind/internal/scope"
	"github.com/pgflat/pgflat/storage/catalog"
)

var (
	whenClause = &scope.Clause{Name: "MERGE WHEN conditions"}
	matches    = map[pg.MergeMatchKind]expr.Match{
		pg.MergeMatchKind_MERGE_WHEN_MATCHED:               expr.Matched,
		pg.MergeMatchKind_MERGE_WHEN_NOT_MATCHED_BY_TARGET: expr.SourceOnly,
		pg.MergeMatchKind_MERGE_WHEN_NOT_MATCHED_BY_SOURCE: expr.TargetOnly,
	}
)

func (b *writeBinder) merge(n *pg.MergeStmt) *expr.Query {
	if n.WithClause.GetRecursive() {
		panic(pgerr.New(pgerr.SyntaxError, "WITH RECURSIVE is not supported for MERGE statement"))
	}
	s, table := b.scope, b.writable(expr.Merge, n.Relation)
	write := &expr.Write{Kind: expr.Merge, Table: table.OID, Target: &expr.Table{OID: table.OID}, Taken: newTaken()}
	old := b.defineObject(&write.Target.Relation, table, n.Relation.Alias)
	var source []scope.Entry
	if write.Input, source = b.fromItem(n.SourceRelation, nil); source[len(source)-1].Name == old.Name {
		panic(pgerr.New(pgerr.DuplicateAlias, `name "%s" specified more than once`, old.Name).
			WithDetail("The name is used both as MERGE target table and data source."))
	}
	visible := [...][]scope.Entry{expr.Matched: slices.Concat(source, old.InFull()), expr.SourceOnly: source, expr.TargetOnly: old.InFull()}
	s.Visible = visible[expr.Matched]
	write.Where = b.condition(joinClause, n.JoinCondition, "JOIN/ON")
	for _, node := range n.MergeWhenClauses {
		when := node.GetMergeWhenClause()
		match := matches[when.MatchKind]
		if slices.ContainsFunc(write.Actions, func(a *expr.Action) bool { return a.Match == match && a.When == nil }) {
			panic(pgerr.New(pgerr.SyntaxError, "unreachable WHEN clause specified after unconditional WHEN clause"))
		}
		s.Visible = visible[match]
		write.Actions = append(write.Actions, b.action(table, old, when))
	}
	s.Visible = old.InFull()
	written := b.rewritten(write, old, n.Relation.Alias)
	s.Visible, s.taken = slices.Concat(source, s.Visible), write.Taken
	return b.returning(write, old, b.unlessDeleted(write, written), n.ReturningList)
}

func (b *writeBinder) action(table *catalog.Table, old *scope.Item, n *pg.MergeWhenClause) *expr.Action {
	action := &expr.Action{Kind: expr.Nothing, Match: matches[n.MatchKind], When: b.condition(whenClause, n.Condition, "WHEN")}
	switch n.CommandType {
	case pg.CmdType_CMD_NOTHING:
		b.names.Demand(table.OID, acl.Select)
	case pg.CmdType_CMD_DELETE:
		action.Kind = expr.Delete
		b.names.Demand(table.OID, acl.Delete)
	case pg.CmdType_CMD_UPDATE:
		action.Kind = expr.Update
		action.Values, action.Shared = b.assignments(table, old, n.TargetList)
	case pg.CmdType_CMD_INSERT:
		insert, in := newInsert(table), inserter{b, table, insertTargets(table, n.TargetList), n.TargetList != nil}
		b.scope.Clause = valuesClause
		b.names.Demand(table.OID, acl.Insert)
		in.assignRow(insert.Values, b.assignedList(n.Values))
		override(insert, in.targets, []*pg.Node{pg.MakeListNode(n.Values)}, n.Override)
		b.casts.FillDefaults(insert, table)
		action.Kind, action.Values = expr.Insert, insert.Values
	}
	return action
}

// unlessDeleted returns the new row of a MERGE, whose columns are NULL where it deletes.
func (b *writeBinder) unlessDeleted(write *expr.Write, written *scope.Item) *scope.Item {
	it := *written
	it.Relation, it.Columns = nil, lists.Map(written.Columns, func(c scope.Column) scope.Column {
		c.Value = build.WithTypmod(expr.New(expr.Case, c.Value.Type, b.took(write, expr.Delete), build.Null(c.Value.Type), c.Value), c.Value.Typmod)
		return c
	})
	return &it
}

func (b *exprBinder) mergeAction(at int32) *expr.Expr {
	for s := b.scope; s != nil; s = s.outer {
		if s.taken != nil {
			return s.Refer(s.taken, at)
		}
	}
	panic(pgerr.New(pgerr.SyntaxError, "MERGE_ACTION() can only be used in the RETURNING list of a MERGE command").At(at))
}
