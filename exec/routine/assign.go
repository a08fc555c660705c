package routine

import (
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// target is a variable, or one of its fields.
type target struct {
	slot  int
	field *fieldName
}

func rowValue(row types.Row) *types.Column { return types.Of[types.Row]{Type: row.Type}.Column(row) }

func fieldValue(row types.Row, i int) *types.Column {
	if row.Columns[i].Len() == 1 {
		return row.Columns[i]
	}
	return row.Columns[i].Slice(row.Index, row.Index+1)
}

// fits reports whether any value in a column may be assigned as it is.
func fits(values *types.Column, to *types.Field) bool {
	return values.Type == to.Type && to.Typmod == types.NoTypmod && to.Type.OID != types.Record.OID
}

// convert converts one value. Rows convert field by field, and a record takes any row as it is.
func (f *frame) convert(value *types.Column, to types.Field) (*types.Column, error) {
	switch {
	case fits(value, &to):
		return value, nil
	case !isRow(to.Type):
	case to.Type.Base != nil && isRow(value.Type):
		row, err := f.convert(value, types.Field{Type: to.Type.Underlying(), Typmod: types.NoTypmod})
		if err != nil {
			return nil, err
		}
		return f.cast(row, to)
	case to.Type.Base != nil:
	case value.IsNull(0) && to.Type.Fields == nil && isRow(value.Type):
		return value, nil
	case value.IsNull(0):
		return to.Type.Null(), nil
	case isRow(value.Type) && types.Values[types.Row](value)[0].Type == value.Type && to.Type.Fields == nil:
		return value, nil
	case isRow(value.Type):
		return f.convertRow(types.Values[types.Row](value)[0], to.Type)
	case to.Type.Is(types.Record):
		return nil, pgerr.New(pgerr.DatatypeMismatch, "cannot assign non-composite value to a record variable")
	}
	return f.cast(value, to)
}

// convertField returns the i-th field of a row converted, for another row to keep.
func (f *frame) convertField(row types.Row, i int, to *types.Field) (value *types.Column, err error) {
	switch value = row.Columns[i]; {
	case fits(value, to):
		at := min(row.Index, value.Len()-1)
		return value.Clone(at, at+1), nil
	case isRow(to.Type) || needsNoCast(value.Type, *to):
		value, err = f.convert(fieldValue(row, i), *to)
	default:
		value, err = f.castRow(value, min(row.Index, value.Len()-1), to)
	}
	if err != nil {
		return nil, err
	}
	return value.Clone(0, 1), nil
}

// hasFields reports whether a row needs only its type changed to be one of t.
func hasFields(row types.Row, t *types.Type) bool {
	if len(row.Columns) != len(t.Fields) {
		return false
	}
	for i, field := range t.Fields {
		if row.Columns[i].Type != field.Type || field.Typmod != types.NoTypmod && field.Typmod != row.Type.Fields[i].Typmod {
			return false
		}
	}
	return true
}

// convertRow pads a short row with NULLs, and cuts a long one.
func (f *frame) convertRow(row types.Row, to *types.Type) (_ *types.Column, err error) {
	if to.Fields == nil || row.Type == to {
		return rowValue(row), nil
	}
	if hasFields(row, to) {
		row.Type = to
		return rowValue(row), nil
	}
	converted := types.Row{Type: to, Columns: make([]*types.Column, len(to.Fields))}
	for i := range to.Fields {
		if i >= len(row.Columns) {
			converted.Columns[i] = to.Fields[i].Type.Null()
		} else if converted.Columns[i], err = f.convertField(row, i, &to.Fields[i]); err != nil {
			return nil, err
		}
	}
	return rowValue(converted), nil
}

func (f *frame) assign(t target, value *types.Column) (err error) {
	if t.field != nil {
		return f.assignField(t, value)
	}
	if declared := &f.types[t.slot]; !fits(value, declared) {
		if value, err = f.convert(value, *declared); err != nil {
			return err
		}
	}
	return f.store(t.slot, value, 0)
}

// store gives a variable one row of values that have been converted for it.
func (f *frame) store(slot int, values *types.Column, row int) error {
	if values.IsNull(row) && f.variables[slot].notNull {
		return pgerr.New(pgerr.NullValueNotAllowed, `null value cannot be assigned to variable "%s" declared NOT NULL`, f.variables[slot].name)
	}
	f.set(slot, values, row)
	return nil
}

// assigning returns the step that gives a target the value of an expression.
//
//go:noinline
func assigning(t target, expression *query) step {
	return func(f *frame) (err error) {
		tape := &f.tapes[expression.number]
		var value *types.Column
		if !tape.suits(f) || tape.Acts {
			if value, err = expression.value(f); err != nil {
				return err
			}
		} else if value, err = tape.Result, tape.Run(); err != nil { // as in value, a call of which shows in a tight loop
			return expression.blame(err)
		}
		own, declared := f.values[t.slot], &f.types[t.slot]
		if t.field != nil {
			if !t.field.isIn(own) {
				return f.assignField(t, value)
			}
			own, declared = f.sole[t.slot].Field(&types.Values[types.Row](own)[0], t.field.index), t.field.field
		}
		if !fits(value, declared) {
			if tape.Tape == nil || isRow(declared.Type) || isRow(value.Type) {
				return f.assign(t, value)
			}
			if value, err = tape.cast(f, declared); err != nil {
				return err
			}
		}
		switch {
		case own != nil && own.Type == value.Type && !value.IsNull(0) && tape.Tape != nil:
			return tape.mover(value, own)()
		case t.field != nil:
			return f.setField(t, value)
		}
		return f.store(t.slot, value, 0)
	}
}

// assignRow gives a row to one row variable, or its fields to a list of others.
func (f *frame) assignRow(targets []target, row types.Row) error {
	if first := targets[0]; len(targets) == 1 && first.field == nil && isRow(f.types[first.slot].Type) {
		if err := row.Measure(); err != nil {
			return err
		}
		declared := f.types[first.slot].Type
		if declared != row.Type && declared.Category == types.CompositeCategory && declared.Base == nil && hasFields(row, declared) {
			row.Type = declared
		}
		if declared == row.Type || declared == types.Record.Type {
			f.setRow(first.slot, row)
			return nil
		}
		return f.assign(first, rowValue(row))
	}
	for i, t := range targets {
		switch {
		case t.field != nil || !isRow(f.types[t.slot].Type):
		case i == 0:
			return pgerr.New(pgerr.SyntaxError, "record variable cannot be part of multiple-item INTO list")
		default:
			return pgerr.New(pgerr.SyntaxError, `"%s" is not a scalar variable`, f.variables[t.slot].name)
		}
		if i == len(row.Columns) {
			row.Columns = append(slices.Clip(row.Columns), types.Text.Null())
		}
		if err := f.assignAt(t, row.Columns[i], min(row.Index, row.Columns[i].Len()-1)); err != nil {
			return err
		}
	}
	return nil
}

// assignAt is assign for one row of a column.
func (f *frame) assignAt(t target, values *types.Column, row int) error {
	switch declared := &f.types[t.slot]; {
	case t.field == nil && fits(values, declared):
		return f.store(t.slot, values, row)
	case values.Len() == 1:
		return f.assign(t, values)
	case t.field != nil || isRow(declared.Type) || needsNoCast(values.Type, *declared):
		return f.assign(t, values.Slice(row, row+1))
	default:
		value, err := f.castRow(values, row, declared)
		if err != nil {
			return err
		}
		return f.store(t.slot, value, 0)
	}
}

// assignment parses target := expression.
func (p *parser) assignment() step {
	start := p.position
	t := p.target()
	if p.peek().Is("[") || p.peek().Is(".") {
		return p.partAssignment(start, t)
	}
	if !p.accept(":=") {
		p.expect("=")
	}
	value := p.expression(";")
	if t.field == nil {
		value.updates = &t.slot
	}
	return assigning(t, value)
}

// partAssignment parses an assignment to an element or nested field. The binder knows such targets
// from UPDATE, so the expression is handed to it as the one item of a SET list.
func (p *parser) partAssignment(start int, t target) step {
	p.position = start
	slot := p.variable()
	path := p.span(":=", "=")
	p.position++
	q := p.sql("UPDATE x SET x", path+"="+p.span(";"), "PL/pgSQL assignment")
	item := proto.CloneOf(q.node.GetUpdateStmt().TargetList[0])
	if item.GetResTarget().Name, q.node = p.variables[slot].name, item; t.field != nil {
		assign := assigning(t, q)
		return func(f *frame) error {
			if err := f.findField(t); err != nil && isRow(f.values[slot].Type) {
				return err
			}
			return assign(f)
		}
	}
	q.updates = &slot
	return func(f *frame) error {
		value, err := q.value(f)
		switch {
		case err != nil:
			return err
		case f.sole[slot].Held(): // one element has changed, and has been converted
			f.set(slot, value, 0)
			return nil
		}
		return f.assign(target{slot: slot}, value)
	}
}

// row returns row i of a result as a record, or a record of NULLs if there are none.
func (f *frame) row(r Result, i int) types.Row {
	if r.Rows > 0 {
		return types.Row{Type: r.Shape, Columns: r.Columns, Index: i}
	}
	return f.nullRow(r.Shape)
}

// nullRow returns a row of NULLs that is shared.
func (f *frame) nullRow(t *types.Type) types.Row {
	if f.nulls.Type != t {
		f.nulls = nullFields(t)
	}
	return f.nulls
}

func nullFields(t *types.Type) types.Row {
	row := types.Row{Type: t, Columns: make([]*types.Column, len(t.Fields))}
	for i, field := range t.Fields {
		row.Columns[i] = field.Type.Null()
	}
	return row
}
