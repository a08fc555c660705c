package routine

import (
	"strings"
	"unsafe"

	"github.com/pgflat/pgflat/exec/statement"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// result parses what follows RETURN.
func (p *parser) result() (what string, run step) {
	if !p.at("next", "query") {
		p.exits++
		return "RETURN", p.plainReturn()
	}
	what = "RETURN " + strings.ToUpper(p.name())
	switch {
	case !p.returnsSet():
		panic(pgerr.New(pgerr.DatatypeMismatch, "cannot use %s in a non-SETOF function", what))
	case what == "RETURN QUERY":
		return what, p.returnQuery()
	case len(p.outputs) > 0 && !p.at(";"):
		panic(pgerr.New(pgerr.DatatypeMismatch, "RETURN NEXT cannot have a parameter in function with OUT parameters"))
	case len(p.outputs) > 0:
		return what, (*frame).emitOutputs
	}
	if slot, tokens := p.lookUp(); tokens > 0 && p.ahead(tokens).Is(";") {
		return what, p.emitExpression(func(f *frame, value *types.Column) error { return f.emitVariable(slot, value) })
	}
	return what, p.emitExpression((*frame).emit)
}

// returnsImplicitly reports whether the program's result needs no expression after RETURN.
func (p *Program) returnsImplicitly() bool {
	return p.returnsSet() || len(p.outputs) > 0 || p.function.Routine.Result.Is(types.Void)
}

func (p *parser) plainReturn() step {
	const refusal = "RETURN cannot have a parameter in "
	emit := (*frame).fallOff
	switch {
	case !p.returnsImplicitly():
		emit = p.emitExpression((*frame).emit)
	case p.at(";"):
	case p.returnsSet():
		panic(pgerr.New(pgerr.DatatypeMismatch, refusal+"function returning set").WithHint("Use RETURN NEXT or RETURN QUERY."))
	case p.function.Procedure:
		panic(pgerr.New(pgerr.SyntaxError, refusal+"a procedure"))
	case len(p.outputs) > 0:
		panic(pgerr.New(pgerr.DatatypeMismatch, refusal+"function with OUT parameters"))
	default:
		panic(pgerr.New(pgerr.DatatypeMismatch, refusal+"function returning void"))
	}
	return func(f *frame) error {
		if err := emit(f); err != nil {
			return err
		}
		return errReturn
	}
}

// fallOff ends a call that has not returned an expression.
func (f *frame) fallOff() error {
	switch {
	case !f.returnsImplicitly():
		f.at = &nowhere
		if f.function.Routine.Result.Is(types.Trigger) {
			return pgerr.New(pgerr.FunctionExecutedNoReturnStatement, "control reached end of trigger procedure without RETURN")
		}
		return pgerr.New(pgerr.FunctionExecutedNoReturnStatement, "control reached end of function without RETURN")
	case f.returnsSet():
		return nil
	case len(f.outputs) > 0:
		return f.emitOutputs()
	}
	types.Append(f.out, struct{}{})
	return nil
}

func (p *parser) emitExpression(emit func(*frame, *types.Column) error) step {
	q := p.expression(";")
	return func(f *frame) error {
		value, err := q.value(f)
		if err != nil {
			return err
		}
		return emit(f, value)
	}
}

// emitVariable is emit for a variable by itself. A record then stands for its fields, even in a set of scalars.
func (f *frame) emitVariable(slot int, value *types.Column) error {
	switch {
	case value.IsNull(0) && f.types[slot].Type.Is(types.Record):
		return notAssignedYet(f.variables[slot].name)
	case !isRow(value.Type) || value.IsNull(0):
		return f.emit(value)
	}
	row := types.Values[types.Row](value)[0]
	if err := checkShape(row.Type.Fields, resultFields(f.out.Type), "wrong record type supplied in RETURN NEXT"); err != nil {
		return err
	}
	if !isRow(f.out.Type) {
		value = row.Columns[0].Type.NewColumn(1)
		value.AppendRow(row.Columns[0], row.Index)
	}
	return f.emit(value)
}

// emit adds one value to the result.
func (f *frame) emit(value *types.Column) error {
	switch want := f.out.Type; {
	case value.Type == want && want.OID != types.Record.OID:
		return f.keep(value)
	case !isRow(want):
	case value.IsNull(0) && want.Base == nil && !f.returnsSet():
		f.out.AppendNull()
		return nil
	case value.IsNull(0):
	case !isRow(value.Type):
		return pgerr.New(pgerr.DatatypeMismatch, "cannot return non-composite value from function returning composite type")
	default:
		if err := checkShape(types.Values[types.Row](value)[0].Type.Underlying().Fields, resultFields(want), "returned record type does not match expected record type"); err != nil {
			return err
		}
	}
	value, err := f.convert(value, types.Field{Type: f.out.Type, Typmod: types.NoTypmod})
	if err != nil {
		return err
	}
	return f.keep(value)
}

// keep adds values of the right type to the result.
func (f *frame) keep(values *types.Column) error {
	f.out.AppendRange(values, 0, values.Len())
	if !f.returnsSet() {
		return nil
	}
	size := 0
	for i := range values.Len() {
		size += values.RowBytes(i)
	}
	return f.host.Env().Reserve(size)
}

func (f *frame) emitOutputs() error {
	for _, slot := range f.outputs {
		f.sole[slot].Release()
	}
	if !f.returnsOutputRow() {
		return f.emit(f.values[f.outputs[0]])
	}
	// The rows of one call share their columns, which only grow.
	size := 0
	for i, slot := range f.outputs {
		if i == len(f.emitted) {
			f.emitted = append(f.emitted, f.types[slot].Type.NewColumn(1))
		}
		f.emitted[i].AppendRow(f.values[slot], 0)
		size += f.values[slot].RowBytes(0)
	}
	types.Append(f.out, types.Row{Type: f.out.Type, Columns: f.emitted, Index: f.emitted[0].Len() - 1})
	if !f.returnsSet() {
		return nil
	}
	return f.host.Env().Reserve(size + int(unsafe.Sizeof(types.Row{})))
}

func (p *parser) returnQuery() step {
	if !p.accept("execute") {
		q := p.sql("", p.span(";"), "SQL statement")
		p.noteEffects(q)
		return func(f *frame) error { return f.emitQueries(f, q) }
	}
	d := p.dynamic(";")
	return func(f *frame) error {
		text, err := d.evaluate(f)
		if err != nil {
			return err
		}
		queries, params, err := d.prepare(f, text)
		switch {
		case err != nil:
			return err
		case len(queries) == 0:
			return returnsNoTuples("empty")
		}
		return f.emitQueries(params, queries...)
	}
}

func returnsNoTuples(kind string) error {
	return pgerr.New(pgerr.SyntaxError, "%s query does not return tuples", kind)
}

// emitQueries adds the rows of queries, which run in params, to the result.
func (f *frame) emitQueries(params *frame, queries ...*query) error {
	f.rowCount = 0
	for _, q := range queries {
		result, err := q.run(params, allRows)
		if f.unsettle(); err != nil {
			return err
		}
		if result.Shape == nil {
			return q.blame(returnsNoTuples(statement.Name(q.node)))
		}
		if err := checkShape(result.Shape.Fields, resultFields(f.out.Type), "structure of query does not match function result type"); err != nil {
			return err
		}
		if err := f.emitRows(result, isRow(f.out.Type)); err != nil {
			return err
		}
		f.rowCount += int64(result.Rows)
	}
	f.setFound(f.rowCount > 0)
	return nil
}

// resultFields returns the columns of a function's rows, or nil if it has not said.
func resultFields(t *types.Type) []types.Field {
	if isRow(t) {
		return t.Underlying().Fields
	}
	return []types.Field{{Type: t, Typmod: types.NoTypmod}}
}

func checkShape(have, want []types.Field, message string) error {
	mismatch := func(format string, args ...any) error {
		return pgerr.New(pgerr.DatatypeMismatch, "%s", message).WithDetail(format, args...)
	}
	for i := range min(len(have), len(want)) {
		if have[i].Type.Is(want[i].Type) {
			continue
		}
		if want[i].Name == "" {
			return mismatch("Returned type %s does not match expected type %s in column %d.", have[i].Type, want[i].Type, i+1)
		}
		return mismatch(`Returned type %s does not match expected type %s in column "%s" (position %d).`,
			have[i].Type.Format(have[i].Typmod), want[i].Type.Format(want[i].Typmod), want[i].Name, i+1)
	}
	if want != nil && len(have) != len(want) {
		return mismatch("Number of returned columns (%d) does not match expected column count (%d).", len(have), len(want))
	}
	return nil
}

// emitRows adds a query's rows to the result: its columns as fields if packs, or else its one column.
func (f *frame) emitRows(result Result, packs bool) (err error) {
	row := types.Row{Type: f.out.Type, Columns: result.Columns}
	fields := []types.Field{{Type: f.out.Type, Typmod: types.NoTypmod}}
	if packs {
		if fields = resultFields(f.out.Type); fields == nil {
			row.Type = result.Shape
		}
	}
	if !packs && f.out.Type.Is(types.Record) {
		if err := checkRecords(row.Columns[0], f.out.Type); err != nil {
			return err
		}
	}
	for i, field := range fields {
		if have := result.Shape.Fields[i]; have.Type == field.Type && have.Typmod == field.Typmod && field.Type.Base == nil {
			continue
		}
		if row.Columns[i], err = f.castAll(row.Columns[i], field); err != nil {
			return err
		}
	}
	if !packs {
		return f.keep(row.Columns[0])
	}
	packed := f.out.Type.NewColumn(result.Rows)
	for row.Index = 0; row.Index < result.Rows; row.Index++ {
		types.Append(packed, row)
	}
	return f.keep(packed)
}

// checkRecords checks records, whose type does not tell their shape, against any that the caller expects.
func checkRecords(values *types.Column, want *types.Type) error {
	for i, row := range types.Values[types.Row](values) {
		if values.IsNull(i) {
			continue
		}
		if err := checkShape(row.Type.Fields, want.Fields, "function return row and query-specified return row do not match"); err != nil {
			return err
		}
	}
	return nil
}
