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
	"github.com/pgflat/pgflat/storage/catalog"
)

// Caller runs the routines of one session. It is a functions.Routines, a routine.Host and a
// trigger.Session.
type Caller struct {
	// Commands runs the statements of a body that are no queries.
	Commands Commands

	programs       memo.Map[*catalog.Function, *routine.Program]
	conversions    memo.Map[conversion, *eval.Formula]
	typeNames      memo.Map[typeName, types.Field]
	unnamedCursors int
	seen           circumstances
	epoch          int // counts the changes of seen

	tx      *transaction.Transaction
	scope   *scope.Scope
	config  *config.Config
	runner  *query.Runner
	portals *portal.Set
	env     *functions.Env
}

// Commands runs any statement.
type Commands interface {
	// Nested returns the result of a statement within the client's, and its columns.
	Nested(node *pg.Node) (portal.Result, []statement.Column, error)
}

// New returns a caller that lacks only its Commands.
func New(tx *transaction.Transaction, s *scope.Scope, c *config.Config, runner *query.Runner, portals *portal.Set, env *functions.Env) *Caller {
	return &Caller{tx: tx, scope: s, config: c, runner: runner, portals: portals, env: env}
}

// Forget drops what is cached.
func (c *Caller) Forget() { c.programs, c.conversions = nil, nil }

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
	if f.OID == 0 {
		return routine.Compile(f)
	}
	return c.programs.Get(f, func() (*routine.Program, error) { return routine.Compile(f) })
}

// within gives run the program of f, under the function's settings, volatility and user.
func (c *Caller) within(f *catalog.Function, run func(*routine.Program) error) error {
	program, err := c.program(f)
	if err != nil {
		return err
	}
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
	return c.config.With(f.Settings, func() error { return runOnStack(c.tx.Frame.Depth, program, run) })
}

// runOnStack moves a deep call to a goroutine of its own if the stacks have grown large. Each call may
// nest expressions and blocks to their limits, and together those would overflow any one stack.
func runOnStack(depth int, program *routine.Program, run func(*routine.Program) error) error {
	const callsPerCheck, largeStacks = 8, 64 << 20
	if depth%callsPerCheck != 0 || memory.Stacks() < largeStacks {
		return run(program)
	}
	_, err := detach.Run(context.Background(), func() (struct{}, error) { return struct{}{}, run(program) })
	return err
}

// invoke calls a function for one row of args, and appends what it returns to out.
func (c *Caller) invoke(oid types.OID, args []*types.Column, row int, out *types.Column) error {
	f, err := c.executable(oid)
	if err != nil {
		return err
	}
	if err := c.env.Interrupted(); err != nil {
		return err
	}
	return c.within(f, func(program *routine.Program) error { return program.Call(c, args, row, out) })
}
