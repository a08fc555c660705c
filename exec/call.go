package exec

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/exec/option"
	"github.com/pgflat/pgflat/exec/routine"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/storage/catalog"
)

// maxCallDepth bounds recursion, at about the depth that PostgreSQL's default stack allows.
const maxCallDepth = 700

// calls is a session's state for the functions that users have defined.
type calls struct {
	frame
	programs    memo[*catalog.Function, *routine.Program]
	conversions memo[conversion, *formula]
	conditions  memo[*catalog.Trigger, *formula]
}

// frame is what depends on the innermost running function.
type frame struct {
	depth int
	// readOnly is set within a function that is not volatile. It reads its caller's snapshot.
	readOnly bool
	// mayCommit is set within CALL and DO, while no block, query or handler encloses them.
	mayCommit bool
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

// memo remembers results, and forgets them all rather than grow without bound.
type memo[K comparable, V any] map[K]V

func (m *memo[K, V]) get(key K, compute func() (V, error)) (V, error) {
	const most = 1000
	if v, ok := (*m)[key]; ok {
		return v, nil
	}
	v, err := compute()
	if err == nil {
		if *m == nil || len(*m) == most {
			*m = memo[K, V]{}
		}
		(*m)[key] = v
	}
	return v, err
}

func (s *Session) function(oid types.OID) (*catalog.Function, error) {
	if f, ok := s.tx.Catalog().ByOID(oid).(*catalog.Function); ok {
		return f, nil
	}
	return nil, pgerr.New(pgerr.UndefinedFunction, "function with OID %d does not exist", oid)
}

func (s *Session) program(f *catalog.Function) (*routine.Program, error) {
	if f.OID == 0 {
		return routine.Compile(f)
	}
	return s.calls.programs.get(f, func() (*routine.Program, error) { return routine.Compile(f) })
}

// within gives run the program of f, under the function's settings and volatility.
func (s *Session) within(f *catalog.Function, run func(*routine.Program) error) error {
	program, err := s.program(f)
	if err != nil {
		return err
	}
	outer, tx, running := s.calls.frame, s.tx.Tx, s.tx.Running
	if outer.depth == maxCallDepth {
		return pgerr.TooDeep()
	}
	isCommand := (f.Procedure || f.OID == 0) && f.Language == catalog.PLpgSQL && f.Settings == nil && !f.SecurityDefiner
	s.calls.frame = frame{
		depth: outer.depth + 1, readOnly: f.Routine.Volatility != expr.Volatile,
		mayCommit: isCommand && (outer.mayCommit || outer.depth == 0 && !s.inBlock()),
	}
	if !s.calls.readOnly {
		tx.Running = nil
	}
	defer func() { s.calls.frame, tx.Running = outer, running }()
	return s.withSettings(f.Settings, func() error { return run(program) })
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
	f, err := s.function(oid)
	if err != nil {
		return err
	}
	own := make([]*types.Column, len(args))
	for i, arg := range args {
		own[i] = arg.Clone(row, row+1)
	}
	if err := s.env.Interrupted(); err != nil {
		return err
	}
	return s.within(f, func(program *routine.Program) error { return program.Call(host{s}, own, out) })
}

// Kernel implements functions.Routines.
func (h host) Kernel(site *functions.Site, oid types.OID) functions.Kernel {
	if f := h.s.inlined(site, oid); f != nil {
		return func(args []*types.Column, rows types.Selection, out *types.Column) error {
			return f.apply(args, rows, func(result *types.Column) { out.CopyRows(result, rows) })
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

// inlined returns the body of a SQL function that is one formula of built-ins, so that it can run a
// batch at a time. For any other it returns nil, and a call reports any fault.
func (s *Session) inlined(site *functions.Site, oid types.OID) *formula {
	f, err := s.function(oid)
	if err != nil || f.Language != catalog.SQL || f.Settings != nil || f.SecurityDefiner {
		return nil
	}
	queries, err := s.bindBody(f, site.Args)
	if err != nil || len(queries) != 1 || queries[0] == nil {
		return nil
	}
	body := formulaOf(&s.env, queries[0])
	if body == nil || !body.e.Type.Is(site.Result) || site.Result.Is(types.Record) ||
		body.e.Contains(func(e *expr.Expr) bool { return e.Func != nil && e.Func.OID != 0 }) {
		return nil
	}
	return body
}

// bindBody binds the statements of a SQL function. One that is no query is nil.
func (s *Session) bindBody(f *catalog.Function, args []*types.Type) ([]*expr.Query, error) {
	program, err := s.program(f)
	if err != nil {
		return nil, err
	}
	nodes, variables := program.Statements(args)
	defer s.calls.seeing(variables)()
	queries := make([]*expr.Query, len(nodes))
	for i, node := range nodes {
		if queryIn(node) != node {
			continue
		}
		if queries[i], err = bindQuery(bind.New(s.bindEnv(), nil), node); err != nil {
			return nil, err
		}
	}
	return queries, nil
}

// SettingValue implements ddl.Bodies.
func (h host) SettingValue(clause *pg.VariableSetStmt) (string, error) {
	if clause.Kind == pg.VariableSetKind_VAR_SET_CURRENT {
		current, err := h.s.settings.Show(clause.Name)
		return current.Value, err
	}
	return joinArguments(clause.Name, clause.Args)
}

// CheckBody implements ddl.Bodies. It heeds check_function_bodies.
func (h host) CheckBody(f *catalog.Function) error {
	s := h.s
	if check, _ := s.settings.Show("check_function_bodies"); check.Value == "off" {
		return s.withSettings(f.Settings, func() error { return nil })
	}
	return s.within(f, func(*routine.Program) error {
		if f.Language != catalog.SQL || bind.IsPolymorphic(f.Routine.Args...) {
			return nil
		}
		queries, err := s.bindBody(f, f.Inputs())
		if err == nil && !f.Routine.Result.Is(types.Void) {
			var shape *types.Type
			if len(queries) > 0 && queries[len(queries)-1] != nil {
				shape = shapeOf(queries[len(queries)-1])
			}
			_, err = routine.CheckResult(f.Routine.Result, shape)
		}
		if err == nil {
			return nil
		}
		e := pgerr.From(err)
		e.Position, e.Where = 0, `SQL function "`+f.Name.Name+`"`
		return e
	})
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
			for i, row := range types.Values[types.Row](values) {
				for k, column := range out {
					if values.IsNull(i) {
						column.AppendNull()
					} else {
						column.AppendRow(row.Columns[k], row.Index)
					}
				}
			}
			return true, nil
		}, err
	}
}

// callProcedure runs what bind.Binder.Call has bound. It needs no plan, so it may outlive a transaction.
func (s *Session) callProcedure(q *expr.Query, params []*types.Column) (result routine.Result, err error) {
	call := q.Outputs[0].Expr
	args, err := (&eval.Scope{Env: &s.env, Params: params}).CompileList(call.Args, nil).Values()
	if err != nil {
		return result, err
	}
	f, err := s.function(call.Func.OID)
	out := call.Type.NewColumn(1)
	if err == nil {
		err = s.invoke(f.OID, args, 0, out)
	}
	if result.Processed = -1; err != nil || call.Type.Fields == nil {
		return result, err
	}
	row := types.Values[types.Row](out)[0]
	for i, param := range f.Params {
		if !param.Mode.IsOutput() {
			continue
		}
		target := -1
		if arg := call.Args[i]; arg.Kind == expr.Param {
			target = arg.Index
		} else if len(arg.Args) == 1 && arg.Args[0].Kind == expr.Param {
			target = arg.Args[0].Index
		}
		result.Targets, result.Columns = append(result.Targets, target), append(result.Columns, row.Columns[len(result.Columns)].Slice(row.Index, row.Index+1))
	}
	result.Shape, result.Rows = call.Type, 1
	return result, nil
}

func (s *Session) runCall(b *binding, params []*types.Column) (result, error) {
	outputs, err := s.callProcedure(b.query, params)
	if err != nil || outputs.Shape == nil {
		return result{tag: "CALL"}, err
	}
	return result{tag: "CALL", rows: s.storedRows(outputs.Columns...)}, nil
}

// callColumns describes the row of a procedure's OUT parameters, or returns nil.
func callColumns(q *expr.Query) (columns []Column) {
	for _, field := range q.Outputs[0].Expr.Type.Fields {
		columns = append(columns, Column{Field: field})
	}
	return columns
}

func (s *Session) runDo(stmt *pg.DoStmt) error {
	f := &catalog.Function{
		Ident:   catalog.Ident{Name: catalog.Name{Name: "inline_code_block"}},
		Routine: &expr.Routine{Result: types.Void.Type, Volatility: expr.Volatile}, Language: catalog.PLpgSQL,
	}
	options, err := option.List(stmt.Args)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(options, func(o option.Option) bool { return o.Name == "as" }) {
		return pgerr.New(pgerr.SyntaxError, "no inline code specified")
	}
	for _, o := range options {
		switch text, _ := o.Text(); {
		case o.Name == "as":
			f.Body = text
		case text == string(catalog.SQL):
			return pgerr.New(pgerr.FeatureNotSupported, `language "sql" does not support inline code execution`)
		case text != string(catalog.PLpgSQL):
			return pgerr.New(pgerr.UndefinedObject, `language "%s" does not exist`, text)
		}
	}
	return s.within(f, func(program *routine.Program) error { return program.Call(host{s}, nil, types.Void.NewColumn(1)) })
}
