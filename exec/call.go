package exec

import (
	"context"
	"strings"

	"github.com/pgflat/pgflat/exec/cursor"
	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/exec/routine"
	"github.com/pgflat/pgflat/exec/trigger"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/detach"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/limit"
	"github.com/pgflat/pgflat/internal/memo"
	"github.com/pgflat/pgflat/internal/memory"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/sql/parse"
	"github.com/pgflat/pgflat/storage/catalog"
)

// calls is a session's state for the functions that users have defined.
type calls struct {
	frame
	triggerDepth   int32
	unnamedCursors int
	programs       memo.Map[*catalog.Function, *routine.Program]
	conversions    memo.Map[conversion, *eval.Formula]
	typeNames      memo.Map[typeName, types.Field]
	triggers       trigger.Cache
}

// frame is what depends on the innermost running function.
type frame struct {
	depth   int
	catalog *catalog.Catalog // as of the call
	// readOnly is set within a function that is not volatile. It reads its caller's snapshot.
	readOnly bool
	// mayCommit is set within CALL and DO, while no block, query or handler encloses them.
	mayCommit bool
	// inCommand is set within such a CALL or DO, even while a handler encloses the statement.
	inCommand bool
	settled   bool           // as in bind.Env
	variables bind.Variables // of the statement that is being bound
}

func (f *frame) seeing(variables bind.Variables) (restore func()) {
	outer := f.variables
	f.variables = variables
	return func() { f.variables = outer }
}

func (f *frame) atomically() (restore func()) {
	outer := f.mayCommit
	f.mayCommit = false
	return func() { f.mayCommit = outer }
}

func (s *Session) function(oid types.OID) (*catalog.Function, error) {
	if f, ok := s.tx.Catalog().ByOID(oid).(*catalog.Function); ok {
		return f, nil
	}
	return nil, pgerr.New(pgerr.UndefinedFunction, "function with OID %d does not exist", oid)
}

// executable is function for one that the user is about to call.
func (s *Session) executable(oid types.OID) (*catalog.Function, error) {
	f, err := s.function(oid)
	if err != nil {
		return nil, err
	}
	return f, catalog.Require(s.user(), acl.Execute, f)
}

func (s *Session) program(f *catalog.Function) (*routine.Program, error) {
	if f.OID == 0 {
		return routine.Compile(f)
	}
	return s.calls.programs.Get(f, func() (*routine.Program, error) { return routine.Compile(f) })
}

// within gives run the program of f, under the function's settings, volatility and user.
func (s *Session) within(f *catalog.Function, run func(*routine.Program) error) error {
	program, err := s.program(f)
	if err != nil {
		return err
	}
	outer, tx, running := s.calls.frame, s.tx.Tx, s.tx.Running
	if outer.depth >= limit.CallDepth.Get() {
		return pgerr.TooDeep()
	}
	isCommand := (f.Procedure || f.OID == 0) && f.Language == catalog.PLpgSQL && f.Settings == nil && !f.SecurityDefiner
	s.calls.frame = frame{
		depth: outer.depth + 1, catalog: tx.Catalog(), readOnly: f.Routine.Volatility != expr.Volatile, settled: f.Inline != nil,
		mayCommit: isCommand && (outer.mayCommit || outer.depth == 0 && !s.inBlock()),
	}
	if s.calls.inCommand = s.calls.mayCommit; !s.calls.readOnly {
		tx.Running = nil
	}
	defer func() { s.calls.frame, tx.Running = outer, running }()
	if f.SecurityDefiner {
		defer s.actAs(f.Owner)()
	}
	return s.withSettings(f.Settings, func() error { return runOnStack(s.calls.depth, program, run) })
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

// withSettings leaves the settings to a rollback if run fails.
func (s *Session) withSettings(assignments []string, run func() error) error {
	if len(assignments) == 0 {
		return run()
	}
	name, value, _ := strings.Cut(assignments[0], "=")
	before, _ := s.settings.Show(name) // a custom setting may be new
	if err := s.set(name, &value, true); err != nil {
		return err
	}
	if err := s.withSettings(assignments[1:], run); err != nil {
		return err
	}
	return s.set(name, &before.Value, true)
}

// invoke calls a function for one row of args, and appends what it returns to out.
func (s *Session) invoke(oid types.OID, args []*types.Column, row int, out *types.Column) error {
	f, err := s.executable(oid)
	if err != nil {
		return err
	}
	if err := s.env.Interrupted(); err != nil {
		return err
	}
	return s.within(f, func(program *routine.Program) error { return program.Call(host{s}, args, row, out) })
}

// Kernel implements functions.Routines.
func (h host) Kernel(site *functions.Site, oid types.OID) functions.Kernel {
	if f := h.s.inlined(site, oid); f != nil {
		return func(args []*types.Column, rows types.Selection, out *types.Column) error {
			if _, err := h.s.executable(oid); err != nil {
				return err
			}
			return f.Apply(args, rows, func(result *types.Column) { out.CopyRows(result, rows) })
		}
	}
	return func(args []*types.Column, rows types.Selection, out *types.Column) error {
		result := site.Result.NewColumn(1)
		for _, i := range rows {
			result.Reset(0)
			if err := h.s.invoke(oid, args, int(i), result); err != nil {
				return err
			}
			out.Set(int(i), result, 0)
		}
		return nil
	}
}

// Select implements functions.Routines.
func (h host) Select(query string) ([]*types.Column, error) {
	statements, err := parse.SQL(query)
	outer := h.s.calls.frame
	switch {
	case err != nil:
		return nil, err
	case len(statements) != 1:
		return nil, pgerr.New(pgerr.InvalidCursorDefinition, "cannot open multi-query plan as cursor")
	case outer.depth >= limit.CallDepth.Get():
		return nil, pgerr.TooDeep()
	}
	h.s.calls.frame = frame{depth: outer.depth + 1, readOnly: true}
	defer func() { h.s.calls.frame = outer }()
	result, err := h.Prepare(statements[0].Node).Run(nil, nil, cursor.All)
	return result.Columns, err
}

// Generator implements functions.Routines.
func (h host) Generator(site *functions.Site, oid types.OID) functions.Generator {
	hasFields := len(site.Result.Underlying().Fields) > 0
	return func(args functions.Row) (functions.Stream, error) {
		values, reserved := site.Result.NewColumn(0), site.Reserved()
		err := h.s.invoke(oid, args.Columns, args.Index, values)
		site.Release(site.Reserved() - reserved)
		return func(out []*types.Column) (bool, error) {
			if !hasFields {
				out[0].AppendRange(values, 0, values.Len())
				return true, nil
			}
			unpack(values, out)
			return true, nil
		}, err
	}
}

// unpack appends the fields of rows to out. Most come in stretches that lie side by side in the same columns.
func unpack(values *types.Column, out []*types.Column) {
	rows := types.Values[types.Row](values)
	for i := 0; i < len(rows); {
		first, n := rows[i], 1
		follows := func(n int) bool {
			return !values.IsNull(i+n) && rows[i+n].Index == first.Index+n && &rows[i+n].Columns[0] == &first.Columns[0]
		}
		for !values.IsNull(i) && i+n < len(rows) && follows(n) {
			n++
		}
		for k, column := range out {
			if values.IsNull(i) {
				column.AppendNull()
			} else {
				column.AppendRange(first.Columns[k], first.Index, first.Index+n)
			}
		}
		i += n
	}
}
