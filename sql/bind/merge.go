package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/storage/catalog"
)

var (
	whenClause = &clause{name: "MERGE WHEN conditions"}
	matches    = map[pg.MergeMatchKind]expr.Match{
		pg.MergeMatchKind_MERGE_WHEN_MATCHED:               expr.Matched,
		pg.MergeMatchKind_MERGE_WHEN_NOT_MATCHED_BY_TARGET: expr.SourceOnly,
		pg.MergeMatchKind_MERGE_WHEN_NOT_MATCHED_BY_SOURCE: expr.TargetOnly,
	}
)

func (b *Binder) merge(n *pg.MergeStmt) *expr.Query {
	if n.WithClause.GetRecursive() {
		panic(pgerr.New(pgerr.SyntaxError, "WITH RECURSIVE is not supported for MERGE statement"))
	}
	s, table := b.scope, b.writable(expr.Merge, n.Relation)
	write := &expr.Write{Kind: expr.Merge, Table: table.OID, Target: &expr.Table{OID: table.OID}, Taken: newTaken()}
	old := b.defineObject(&write.Target.Relation, table, n.Relation.Alias)
	var source []entry
	if write.Input, source = b.fromItem(n.SourceRelation, nil); source[len(source)-1].name == old.name {
		panic(pgerr.New(pgerr.DuplicateAlias, `name "%s" specified more than once`, old.name).
			WithDetail("The name is used both as MERGE target table and data source."))
	}
	visible := [...][]entry{expr.Matched: slices.Concat(source, old.inFull()), expr.SourceOnly: source, expr.TargetOnly: old.inFull()}
	s.visible = visible[expr.Matched]
	write.Where = b.condition(joinClause, n.JoinCondition, "JOIN/ON")
	for _, node := range n.MergeWhenClauses {
		when := node.GetMergeWhenClause()
		match := matches[when.MatchKind]
		if slices.ContainsFunc(write.Actions, func(a *expr.Action) bool { return a.Match == match && a.When == nil }) {
			panic(pgerr.New(pgerr.SyntaxError, "unreachable WHEN clause specified after unconditional WHEN clause"))
		}
		s.visible = visible[match]
		write.Actions = append(write.Actions, b.action(table, old, when))
	}
	s.visible = old.inFull()
	written := b.rewritten(write, old, n.Relation.Alias)
	s.visible, s.taken = slices.Concat(source, s.visible), write.Taken
	return b.returning(write, old, b.unlessDeleted(write, written), n.ReturningList)
}

func (b *Binder) action(table *catalog.Table, old *item, n *pg.MergeWhenClause) *expr.Action {
	action := &expr.Action{Kind: expr.Nothing, Match: matches[n.MatchKind], When: b.condition(whenClause, n.Condition, "WHEN")}
	switch n.CommandType {
	case pg.CmdType_CMD_NOTHING:
		b.demand(table.OID, acl.Select)
	case pg.CmdType_CMD_DELETE:
		action.Kind = expr.Delete
		b.demand(table.OID, acl.Delete)
	case pg.CmdType_CMD_UPDATE:
		action.Kind = expr.Update
		action.Values, action.Shared = b.assignments(table, old, n.TargetList)
	case pg.CmdType_CMD_INSERT:
		insert, in := newInsert(table), inserter{b, table, insertTargets(table, n.TargetList), n.TargetList != nil}
		b.scope.clause = valuesClause
		b.demand(table.OID, acl.Insert)
		in.assignRow(insert.Values, b.assignedList(n.Values))
		override(insert.Values, in.targets, []*pg.Node{pg.MakeListNode(n.Values)}, n.Override)
		b.fillDefaults(insert, table)
		action.Kind, action.Values = expr.Insert, insert.Values
	}
	return action
}

// unlessDeleted returns the new row of a MERGE, whose columns are NULL where it deletes.
func (b *Binder) unlessDeleted(write *expr.Write, written *item) *item {
	it := *written
	it.relation, it.columns = nil, lists.Map(written.columns, func(c column) column {
		c.value = withTypmod(expr.New(expr.Case, c.value.Type, b.took(write, expr.Delete), null(c.value.Type), c.value), c.value.Typmod)
		return c
	})
	return &it
}

func (b *Binder) mergeAction(at int32) *expr.Expr {
	for s := b.scope; s != nil; s = s.parent {
		if s.taken != nil {
			return s.refer(s.taken, at)
		}
	}
	panic(errorAt(at, pgerr.SyntaxError, "MERGE_ACTION() can only be used in the RETURNING list of a MERGE command"))
}
