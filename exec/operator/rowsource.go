package operator

import (
	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

// rowSource is one call of an expand: a set-returning function, or an expression, which gives one row.
type rowSource struct {
	args     *eval.List
	calls    functions.Calls     // has the values of args for the current input batch
	generate functions.Generator // nil for an expression
	strict   bool
	unpack   bool // the expression's fields are wanted

	stream           functions.Stream // nil once it has ended
	buffer           []*types.Column
	position, length int

	out    []*types.Column
	packed *types.Column // set if the columns of buffer are the fields of the one column of out
}

// rowSource returns the source that fills the first columns of out.
func (b builder) rowSource(call expr.FunctionRows, input plan.Node, out []*types.Column) *rowSource {
	e, fields := call.Expr, call.Expr.Type.Underlying().Fields
	s := &rowSource{out: out[:1]}
	if call.Expand {
		s.out = out[:len(fields)]
	}
	for _, c := range s.out {
		s.buffer = append(s.buffer, c.Type.NewColumn(0))
	}
	if e.Kind != expr.Call || e.Func.Class != expr.SetReturning {
		s.args = b.compileList([]*expr.Expr{e}, input)
		s.unpack = call.Expand
		return s
	}
	b.scope.NoteCall(e.Func)
	s.args, s.strict = b.compileList(e.Args, input), e.Func.Strict
	s.calls.Site = &functions.Site{Env: b.Env, Args: eval.Types(e.Args), Result: e.Type, Typmod: e.Typmod}
	s.generate = builtin.Of(e.Func).NewGenerator(s.calls.Site)
	if !call.Expand && len(fields) > 0 {
		s.packed, s.buffer = e.Type.NewColumn(0), nil
		for _, field := range fields {
			s.buffer = append(s.buffer, field.Type.NewColumn(0))
		}
	}
	return s
}

// start begins the rows for one row of the input.
func (s *rowSource) start(row int) (err error) {
	resetColumns(s.buffer)
	s.stream, s.position, s.length = nil, 0, 0
	switch {
	case s.generate == nil:
		s.length = 1
		s.bufferValue(s.calls.Columns[0], row)
	case !s.strict || !types.AnyNull(s.calls.Columns, row):
		s.stream, err = s.generate(functions.Row{Calls: &s.calls, Index: row})
	}
	return err
}

func (s *rowSource) bufferValue(value *types.Column, row int) {
	for i, c := range s.buffer {
		switch {
		case value.IsNull(row):
			c.AppendNull()
		case !s.unpack:
			c.AppendRow(value, row)
		default:
			record := types.Values[types.Row](value)[row]
			c.AppendRow(record.Columns[i], record.Index)
		}
	}
}

// available returns how many rows are ready, which is 0 only at the end.
func (s *rowSource) available() (int, error) {
	for s.position == s.length && s.stream != nil {
		resetColumns(s.buffer)
		done, err := s.stream(s.buffer)
		if err == nil && !done {
			err = s.calls.Interrupted()
		}
		if err != nil {
			return 0, err
		}
		if s.position, s.length = 0, s.buffer[0].Len(); done {
			s.stream = nil
		}
	}
	return s.length - s.position, nil
}

// emit appends n of the available rows to out or, after the end, n NULLs.
func (s *rowSource) emit(n int) error {
	lo, hi := s.position, s.position+n
	if lo == s.length {
		for _, c := range s.out {
			appendNulls(c, n)
		}
		return nil
	}
	if s.position = hi; s.packed == nil {
		for i, c := range s.out {
			c.AppendRange(s.buffer[i], lo, hi)
		}
		return nil
	}
	fields := batcher{position: lo}
	s.packed.Reset(n)
	err := eval.RowOf(fields.next(s.buffer, hi).Columns, types.FirstRows(n), s.packed)
	s.out[0].AppendRange(s.packed, 0, n)
	return err
}
