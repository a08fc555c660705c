// Package routine runs the bodies of functions, procedures and DO blocks, in PL/pgSQL or SQL.
//
// A body is parsed once into a Program of closures. Every expression in it is a SQL statement, which
// the Host binds with the program's variables as parameters.
//
// Invariants:
//   - Parsing reads no catalog. Types are resolved when a block is entered, and a statement is bound
//     again if a variable that it uses has changed its type.
//   - A variable's value is a column of one row that the next assignment may overwrite, and that of an
//     expression lasts until its frame evaluates it again or assigns. Whatever keeps one must copy it.
//   - A frame keeps its expressions as tapes over its variables' columns. Only a SQL statement or a call can
//     change what they mean, so the session is asked about that only after one.
//   - An array or row is overwritten only while its variable is the sole reference to it. Whatever reads
//     a variable for more than an element, a bound or a field releases that claim first.
//   - A Program belongs to one session. All state of a call is in its frame, so calls may recurse.
package routine

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
)

// Host is the session in which a program runs.
type Host interface {
	Env() *functions.Env
	Prepare(node *pg.Node) Statement
	// RunAlike runs a text that differs only in its literals from some that have been exemplified.
	RunAlike(text string) (result Result, ran bool, err error)
	Type(name *pg.TypeName) (types.Field, error)
	// Conversion returns the formula that converts its parameter as on assignment or, failing that, through text.
	Conversion(from *types.Type, to types.Field) (*eval.Formula, error)
	// Epoch returns a positive number that changes with anything on which the meaning of a statement depends.
	Epoch() int
	// Statements counts the statements that programs have started, except those that are formulas.
	Statements() int
	// OutlivesTransaction reports whether the running program's variables may last past a COMMIT.
	OutlivesTransaction() bool
	// Try undoes the effects of run if it fails.
	Try(run func() error) error
	EndTransaction(commit, chain bool) error
	// CursorName returns a name that no cursor has.
	CursorName() string
	// Fetch runs a MOVE, or a FETCH of one row, and returns the count. The row has only its type if there is none.
	Fetch(stmt *pg.FetchStmt) (row types.Row, count int64, err error)
	Close(cursor string) error
}

// Statement is a SQL statement that keeps its plan.
type Statement interface {
	// Run runs the statement for at most limit rows. A Param that variables gives indexes params.
	Run(variables bind.Variables, params []*types.Column, limit int64) (Result, error)
	// Each is Run for a SELECT whose rows go to use in parts as they are computed, or in one that is empty.
	// It asks for the parameters once it is bound, and may keep them.
	Each(variables bind.Variables, params func() []*types.Column, loop Loop, use func(Result) error) error
	// Declare opens a cursor on a SELECT, whose parameters are as for Each.
	Declare(variables bind.Variables, params func() []*types.Column, stmt *pg.DeclareCursorStmt) error
	// Formula returns what the statement amounts to if it is one expression and reads no rows, or else nil.
	Formula(variables bind.Variables, params []*types.Column) (*eval.Formula, error)
	// Shares reports whether the statement, as last bound, may leave a reference to the array or row in a parameter.
	Shares(param int) bool
	// Exemplify tells the host that the statement, which has no variables, has just run, and was read from text.
	Exemplify(text string)
	// IsFresh reports whether the statement's literals mean what they would if it were read anew.
	IsFresh() bool
}

// Loop describes one over the rows of a query.
type Loop struct {
	MayExit    bool // before the last row
	OverCursor bool
}

// Result is the outcome of a statement. Its columns are never written to again.
type Result struct {
	// Shape is the record type of the rows, or nil if the statement returns none.
	Shape   *types.Type
	Columns []*types.Column
	Rows    int
	// Processed is the count in the command tag, or -1.
	Processed int64
	// Targets holds, for a CALL, the parameter that was passed for each column, or -1.
	Targets []int
}
