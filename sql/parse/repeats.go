package parse

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// A script of inserts repeats all of one statement but its literals. The grammar sees only the first.

// A repeat is such a statement.
type repeat struct {
	start, end int32 // after the semicolon before it, and at its own
	shift      int32 // from the words of the first to its own
	rows       []*pg.Node
}

// repeats reads the statements that follow an INSERT which starts at first, and has just ended with rows.
func (r *literalReader) repeats(first int, rows run) run {
	r.peek()
	found, words := run{start: r.at, end: r.at, kind: ofRepeats, first: rows.nodes}, r.text[first:rows.start]
	for r.punctuation(';') {
		next := repeat{start: int32(r.at)}
		if r.peek(); !strings.HasPrefix(r.text[r.at:], words) {
			break
		}
		next.shift = int32(r.at - first)
		r.at += len(words)
		if next.rows = r.rows().nodes; next.rows == nil || r.peek() != ';' {
			break
		}
		next.end, found.end = int32(r.at), r.at
		found.repeats = append(found.repeats, next)
	}
	r.at = found.end
	return found
}

// withRepeats returns statements with those that have been hidden, or nil unless each run of them
// follows a plain INSERT.
func withRepeats(statements []*pg.RawStmt, runs []run) (all []*pg.RawStmt) {
	for _, run := range runs {
		if run.kind != ofRepeats {
			continue
		}
		for len(statements) > 0 && int(statements[0].StmtLocation+statements[0].StmtLen) != run.end {
			all, statements = append(all, statements[0]), statements[1:]
		}
		if len(statements) == 0 || !isPlainInsert(statements[0].Stmt.GetInsertStmt(), run.first) {
			return nil
		}
		first := statements[0]
		all, statements, first.StmtLen = append(all, first), statements[1:], int32(run.start)-first.StmtLocation
		for _, next := range run.repeats {
			all = append(all, &pg.RawStmt{Stmt: next.like(first.Stmt.GetInsertStmt()), StmtLocation: next.start, StmtLen: next.end - next.start})
		}
	}
	return append(all, statements...)
}

// isPlainInsert reports whether an INSERT has nothing but names before some rows, which are all of its query.
func isPlainInsert(insert *pg.InsertStmt, rows []*pg.Node) bool {
	for _, column := range insert.GetCols() {
		if column.GetResTarget().Indirection != nil {
			return false
		}
	}
	query := insert.GetSelectStmt().GetSelectStmt()
	return len(query.GetValuesLists()) > 0 && query.ValuesLists[0] == rows[0] && query.WithClause == nil && insert.WithClause == nil
}

func (r repeat) like(first *pg.InsertStmt) *pg.Node {
	t, query := first.Relation, first.SelectStmt.GetSelectStmt()
	insert := &pg.InsertStmt{
		Relation: &pg.RangeVar{
			Catalogname: t.Catalogname, Schemaname: t.Schemaname, Relname: t.Relname, Inh: t.Inh, Relpersistence: t.Relpersistence,
			Alias: t.Alias, Location: t.Location + r.shift,
		},
		Override:   first.Override,
		SelectStmt: &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: &pg.SelectStmt{ValuesLists: r.rows, LimitOption: query.LimitOption, Op: query.Op}}},
	}
	for _, node := range first.Cols {
		column := node.GetResTarget()
		insert.Cols = append(insert.Cols, pg.MakeResTargetNodeWithName(column.Name, column.Location+r.shift))
	}
	return &pg.Node{Node: &pg.Node_InsertStmt{InsertStmt: insert}}
}
