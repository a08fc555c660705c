// Package statement is what a session remembers of SQL: a statement's parse tree, its binding and its
// plan, kept under a name or by its text. It holds them and runs nothing; exec/query fills them in.
//
// Invariants:
//   - A Binding records all that it depends on, so whether it still holds is a few comparisons.
//   - A statement that is bound anew gets a new Binding, so portals and cursors may keep the old one.
//   - A Cache holds at most CacheBytes of text, and a Set no more names than its limit.
package statement

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/sql/parse"
)

// Statement is a parsed statement with its latest binding.
type Statement struct {
	Text string   // the whole message in which it came
	Node *pg.Node // nil if it is empty
	// Start and End are where it lies in a Text that has been parsed for a client.
	Start, End int
	// Declared holds the types given for its parameters; 0 leaves one to be inferred. It is nil for
	// a statement of the simple protocol, which may have none.
	Declared []types.OID
	// Prepared is set once a client has been promised the types of its parameters and results.
	Prepared bool
	// Created and FromSQL are for pg_prepared_statements.
	Created time.Time
	FromSQL bool
	*Binding
}

// IsPlainQuery reports whether the statement has been bound, and is SELECT, INSERT or their kin.
func (st *Statement) IsPlainQuery() bool {
	return QueryIn(st.Node) == st.Node && st.Query != nil && st.Node.GetCallStmt() == nil
}

// QueryIn returns the query that a statement is or wraps, or nil.
func QueryIn(node *pg.Node) *pg.Node {
	switch n := node.GetNode().(type) {
	case *pg.Node_SelectStmt:
		if parse.IntoClause(n.SelectStmt) == nil {
			return node
		}
	case *pg.Node_UpdateStmt:
		if parse.FlagUpdate(node) == nil {
			return node
		}
	case *pg.Node_InsertStmt, *pg.Node_DeleteStmt, *pg.Node_MergeStmt, *pg.Node_CallStmt:
		return node
	case *pg.Node_DeclareCursorStmt:
		return n.DeclareCursorStmt.Query
	case *pg.Node_ExplainStmt:
		if parse.SourceOf(n.ExplainStmt.Query) == nil {
			return QueryIn(n.ExplainStmt.Query)
		}
	}
	return parse.SourceOf(node)
}

// BindQuery binds what QueryIn has returned.
func BindQuery(binder *bind.Binder, node *pg.Node) (*expr.Query, error) {
	switch {
	case node == nil:
		return nil, nil
	case node.GetCallStmt() != nil:
		return binder.Call(node.GetCallStmt())
	}
	return binder.Query(node)
}

var (
	capital = regexp.MustCompile(`\B[A-Z][a-z]`)
	// irregularNames has the statements whose parse nodes are not named after their keywords.
	irregularNames = map[string]string{
		"AlterObjectSchema": "ALTER ... SET SCHEMA", "AlterOwner": "ALTER ... OWNER TO", "CreateTrig": "CREATE TRIGGER",
		"Define": "CREATE AGGREGATE, COLLATION, OPERATOR or TEXT SEARCH", "Rename": "ALTER ... RENAME",
		"Rule": "CREATE RULE", "CreateStats": "CREATE STATISTICS", "CreateEventTrig": "CREATE EVENT TRIGGER",
		"CreateFdw": "CREATE FOREIGN DATA WRAPPER", "CreateRange": "CREATE TYPE AS RANGE", "SecLabel": "SECURITY LABEL",
	}
)

// Name says what kind of statement node is, for a refusal.
func Name(node *pg.Node) string {
	message := node.ProtoReflect()
	kind := message.WhichOneof(message.Descriptor().Oneofs().Get(0)).Message().Name()
	name := strings.TrimSuffix(string(kind), "Stmt")
	return cmp.Or(irregularNames[name], strings.ToUpper(capital.ReplaceAllString(name, " $0")))
}
