// Package edit is how any statement changes the catalog: it finds and names objects, checks rights on
// them, and stores them.
//
// A statement edits a private copy of an object and stores it, as often as it likes. Storing works
// out what the object needs, and passes a change to its type on to whatever holds that type.
//
// Invariants:
//   - A statement claims each name that it gives and each object that it changes, and uses each
//     object that the result needs. If one has changed meanwhile, the statement is rolled back and
//     starts again. So concurrent changes commute.
//   - Notices wait for the last attempt, so a client hears none twice.
//   - Within one catalog, a type's OID stands for one definition.
package edit

import (
	"errors"

	"github.com/pgflat/pgflat/sql/depend"
	"github.com/pgflat/pgflat/sql/parse"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/foreign"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/storage"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Env is the session in which a statement runs.
type Env struct {
	Server    *storage.Store
	Tx        *storage.Tx
	Bind      bind.Env
	Functions *functions.Env
	Bodies    Bodies
	Keys      foreign.Session
	// Source is the bound form of what parse.SourceOf returns for the statement.
	Source *expr.Query
	// Query runs a query whose objects are locked.
	Query func(q *expr.Query, each func(*types.Batch) error) error

	// OuterRole is the current user outside any function.
	OuterRole types.OID
	// ActFor makes queries and functions run as an object's owner, Restricted in what they may leave behind.
	ActFor     func(owner types.OID) (restore func())
	Restricted bool
}

// Editor is one attempt to run a statement.
type Editor struct {
	Env
	depend.Graph
	Binder  *bind.Binder // as of the last Rebase
	Tag     string
	notices []*pgerr.Error
}

// Handler pairs a command tag with the function that runs a node.
func Handler[N any](tag string, run func(*Editor, N) error, n N) (string, func(*Editor) error) {
	return tag, func(ed *Editor) error { return run(ed, n) }
}

// ErrStale says that an object changed while the statement waited to lock it.
var ErrStale = errors.New("catalog changed")

// Attempt runs a statement until nothing changes under it, and returns its command tag.
func (env Env) Attempt(tag string, run func(*Editor) error) (string, error) {
	start := env.Tx.Savepoint()
	for {
		ed := &Editor{Env: env, Tag: tag}
		ed.Names = &ed.Bind
		ed.Rebase()
		if err := run(ed); !errors.Is(err, ErrStale) {
			for _, notice := range ed.notices {
				env.Functions.Session.Notify(notice)
			}
			return ed.Tag, err
		}
		env.Tx.RollbackTo(start)
	}
}

// Rebase lets the statement see the newest catalog and roles.
func (ed *Editor) Rebase() {
	ed.Bind.Catalog, ed.Bind.User = ed.Tx.Catalog(), ed.Tx.Registry().User(ed.Bind.User.OID, ed.Bind.User.Database)
	ed.Binder = bind.New(ed.Bind, nil).WithoutParams()
}

// Notify keeps a notice for the end of the statement.
func (ed *Editor) Notify(notice *pgerr.Error) { ed.notices = append(ed.notices, notice) }

// Skip reports, as IF EXISTS and IF NOT EXISTS do, what would otherwise be an error.
func (ed *Editor) Skip(e *pgerr.Error, code pgerr.Code) {
	ed.Notify(pgerr.Notice(code, "%s, skipping", e.Message))
}

// Absent returns e, which says that something does not exist, unless IF EXISTS was written.
func (ed *Editor) Absent(e *pgerr.Error, ifExists bool) error {
	if !ifExists {
		return e
	}
	ed.Skip(e, pgerr.SuccessfulCompletion)
	return nil
}

// Present returns e, which says that something exists already, unless IF NOT EXISTS was written.
func (ed *Editor) Present(e *pgerr.Error, ifNotExists bool) error {
	if !ifNotExists {
		return e
	}
	ed.Skip(e, e.Code)
	return nil
}

// RangeVar returns a dotted name in the form that relations' names have.
func RangeVar(parts []*pg.Node) *pg.RangeVar {
	name := &pg.RangeVar{Location: -1}
	for _, part := range parts {
		name.Catalogname, name.Schemaname, name.Relname = name.Schemaname, name.Relname, parse.Word(part)
	}
	return name
}

// Bodies is the part of a session that understands what a function's clauses hold.
type Bodies interface {
	// CheckBody finds the faults of a function that need no call.
	CheckBody(f *catalog.Function) error
	// BindBody binds the statements of a SQL function. One that is no query is nil.
	BindBody(f *catalog.Function) ([]*expr.Query, error)
	// FireTruncate fires the TRUNCATE triggers of tables that have the given timing.
	FireTruncate(tables []*catalog.Table, when catalog.TriggerType) error
	// SettingValue returns the value that a SET clause gives.
	SettingValue(clause *pg.VariableSetStmt) (string, error)
	// CheckSetting returns the proper name of a setting, if the user may give it a value or, for nil, reset it.
	CheckSetting(name string, value *string) (string, error)
}
