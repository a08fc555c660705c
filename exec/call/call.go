// Package call runs the functions, procedures and DO blocks that users write. exec/routine interprets
// their bodies; this package gives a body its user, settings and snapshot, and runs its statements.
//
// Invariants:
//   - Every body that is interpreted runs under within, which bounds the depth and restores the
//     caller's frame and user however the body ends.
//   - A function that is not volatile reads its caller's snapshot, and writes nothing.
//   - A value that a variable may keep past a COMMIT is copied out of storage first.
package call

import (
	"context"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/config"
	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/exec/portal"
	"github.com/pgflat/pgflat/exec/query"
	"github.com/pgflat/pgflat/exec/routine"
	"github.com/pgflat/pgflat/exec/scope"
	"github.com/pgflat/pgflat/exec/statement"
	"github.com/pgflat/pgflat/exec/template"
	"github.com/pgflat/pgflat/exec/transaction"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/detach"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/limit"
	"github.com/pgflat/pgflat/internal/memo"
	"github.com/pgflat/pgflat/internal/memory"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/coerce"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Caller runs the routines of one session. It is a functions.Routines, a routine.Host and a
// trigger.Session.
type Caller struct {
	// Commands runs the statements of a body that are no queries.
	Commands Commands

	programs       memo.Map[use, *routine.Program]
	conversions    memo.Map[conversion, *eval.Formula]
	typeNames      memo.Map[typeName, types.Field]
	templates      *template.Cache                           // for EXECUTE
	shapes         memo.Map[*statement.Binding, *types.Type] // of those
	firing         *firing                                   // idle
	unnamedCursors int
	statements     int
	seen           circumstances
	epoch          int // counts the changes of seen

	tx      *transaction.Transaction
	scope   *scope.Scope
	config  *config.Config
	runner  *query.Runner
	portals *portal.Set
	env     *functions.Env
}

// use is a function, and a number that tells apart the types for which its statements are bound: the
// table of a trigger, or a digest of polymorphic arguments.
type use struct {
	function *catalog.Function
	variant  types.OID
}

// Commands runs any statement.
type Commands interface {
	// Nested returns the result of a statement within the client's, and its columns.
	Nested(node *pg.Node) (portal.Result, []statement.Column, error)
	// Declare opens a cursor on a query that has been bound.
	Declare(stmt *pg.DeclareCursorStmt, query *statement.Binding, params []*types.Column) error
	portal.Starter
}

// New returns a caller that lacks only its Commands.
func New(tx *transaction.Transaction, s *scope.Scope, c *config.Config, runner *query.Runner, portals *portal.Set, env *functions.Env) *Caller {
	return &Caller{tx: tx, scope: s, config: c, runner: runner, portals: portals, env: env, templates: template.New(tx, runner, env)}
}

// Forget drops what is cached.
func (c *Caller) Forget() {
	c.programs, c.conversions, c.typeNames, c.shapes, c.firing = nil, nil, nil, nil, nil
	c.templates.Forget()
}

func (c *Caller) function(oid types.OID) (*catalog.Function, error) {
	if f, ok := c.tx.Catalog().ByOID(oid).(*catalog.Function); ok {
		return f, nil
	}
	return nil, pgerr.New(pgerr.UndefinedFunction, "function with OID %d does not exist", oid)
}

// executable is function for one that the user is about to call.
func (c *Caller) executable(oid types.OID) (*catalog.Function, error) {
	f, err := c.function(oid)
	if err != nil {
		return nil, err
	}
	return f, catalog.Require(c.scope.User(), acl.Execute, f)
}

func (c *Caller) program(f *catalog.Function) (*routine.Program, error) {
	return c.programFor(use{function: f})
}

func (c *Caller) programFor(u use) (*routine.Program, error) {
	if u.function.OID == 0 {
		return routine.Compile(u.function)
	}
	return c.programs.Get(u, func() (*routine.Program, error) { return routine.Compile(u.function) })
}

// within calls run under the settings, volatility and user of f.
func (c *Caller) within(f *catalog.Function, run func() error) error {
	outer, body, store := c.tx.Frame, c.scope.Body, c.tx.Store
	if outer.Depth >= limit.CallDepth.Get() {
		return pgerr.TooDeep()
	}
	isCommand := (f.Procedure || f.OID == 0) && f.Language == catalog.PLpgSQL && f.Settings == nil && !f.SecurityDefiner
	mayCommit := isCommand && (outer.MayCommit || outer.Depth == 0 && !c.tx.InBlock())
	c.tx.Frame = transaction.Frame{
		Depth: outer.Depth + 1, Catalog: store.Catalog(), ReadOnly: f.Routine.Volatility != expr.Volatile, MayCommit: mayCommit, InCommand: mayCommit,
	}
	c.scope.Body = scope.Body{Settled: f.Inline != nil}
	running := store.Running
	if !c.tx.Frame.ReadOnly {
		store.Running = nil
	}
	defer func() { c.tx.Frame, c.scope.Body, store.Running = outer, body, running }()
	if f.SecurityDefiner {
		defer c.scope.ActAs(f.Owner)()
	}
	if f.Settings == nil {
		return runOnStack(outer.Depth+1, run)
	}
	return c.config.With(f.Settings, func() error { return runOnStack(outer.Depth+1, run) })
}

// runOnStack moves a deep call to a goroutine of its own if the stacks have grown large. Each call may
// nest expressions and blocks to their limits, and together those would overflow any one stack.
func runOnStack(depth int, run func() error) error {
	const callsPerCheck, largeStacks = 8, 64 << 20
	if depth%callsPerCheck != 0 || memory.Stacks() < largeStacks {
		return run()
	}
	_, err := detach.Run(context.Background(), func() (struct{}, error) { return struct{}{}, run() })
	return err
}

// site is a place at which a function is called. It is not re-entrant.
type site struct {
	caller   *Caller
	oid      types.OID
	argTypes []*types.Type

	// What was found under a catalog, for a user.
	catalog  *catalog.Catalog
	user     *acl.User
	function *catalog.Function
	program  *routine.Program

	// The running call, which needs no closure of its own.
	args []*types.Column
	row  int
	out  *types.Column
	run  func() error
}

func (c *Caller) site(oid types.OID, args []*types.Type) *site {
	s := &site{caller: c, oid: oid, argTypes: args}
	s.run = func() error { return s.program.Call(c, s.args, s.row, s.out) }
	return s
}

// resolve fails unless the user may call the function now.
func (s *site) resolve() (err error) {
	c := s.caller
	if s.catalog == c.tx.Catalog() && s.user == c.scope.User() {
		return nil
	}
	s.catalog = nil
	if s.function, err = c.executable(s.oid); err != nil {
		return err
	}
	u := use{function: s.function}
	for i := 0; i < len(s.argTypes) && coerce.AnyPolymorphic(s.function.Routine.Args); i++ {
		u.variant = 31*u.variant + s.argTypes[i].OID
	}
	if s.program, err = c.programFor(u); err == nil {
		s.catalog, s.user = c.tx.Catalog(), c.scope.User()
	}
	return err
}

// invoke calls the function for one row of args, and appends what it returns to out.
func (s *site) invoke(args []*types.Column, row int, out *types.Column) error {
	if err := s.resolve(); err != nil {
		return err
	}
	if err := s.caller.env.Interrupted(); err != nil {
		return err
	}
	s.args, s.row, s.out = args, row, out
	return s.caller.within(s.function, s.run)
}
