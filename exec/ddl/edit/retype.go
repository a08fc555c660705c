package edit

import (
	"maps"
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/tree"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/depend"
	"github.com/pgflat/pgflat/storage"
	"github.com/pgflat/pgflat/storage/catalog"
)

// conversion carries values over to new definitions of their types. For each old enum or composite
// type whose members have moved, it has the new position of each label or field, or -1.
type conversion map[*types.Type][]int

// including returns c with the moves between two versions of an object.
func (c conversion) including(old, current catalog.Object) conversion {
	var moves []int
	if enum, ok := old.(*catalog.Type); ok {
		labels := current.(*catalog.Type).LabelOIDs
		for i, oid := range enum.LabelOIDs {
			moves = append(moves, lists.IndexNear(labels, i+1, func(label *types.OID) bool { return *label == oid }))
		}
	}
	for i, was := range catalog.ColumnsOf(old) {
		moves = append(moves, lists.IndexNear(catalog.ColumnsOf(current), i, func(is *catalog.Column) bool {
			return is.Number == was.Number && is.Type.Is(was.Type)
		}))
	}
	next := conversion{catalog.TypeOf(old): moves}
	maps.Copy(next, c)
	return next
}

func (c conversion) position(t *types.Type, old int) int {
	if moves := c[t.Underlying()]; moves != nil {
		return moves[old]
	}
	return old
}

// changesValues reports whether the stored values of a redefined type must be converted. Arrays and
// rows hold their types.
func (c conversion) changesValues(from, to *types.Type) bool {
	from, to = from.Underlying(), to.Underlying()
	if from == to || from.Category != types.EnumCategory {
		return from != to
	}
	last := len(from.Labels) - 1
	return last >= 0 && c.position(from, last) != last
}

// values returns a column as a column of the new definition of its type.
func (c conversion) values(column *types.Column, to *types.Type) *types.Column {
	from, base := column.Type.Underlying(), to.Underlying()
	switch {
	case from == base:
		return column.As(to)
	case base.Category == types.EnumCategory:
		return mapValues(column, to, func(v types.Enum) types.Enum { return types.Enum(c.position(from, int(v))) })
	case base.Elem != nil:
		return mapValues(column, to, func(v types.Array) types.Array {
			return v.With(c.values(v.Elements().As(from.Elem), base.Elem))
		})
	}
	return mapValues(column, to, func(v types.Row) types.Row {
		row := types.Row{Type: base, Columns: make([]*types.Column, len(base.Fields))}
		for i, field := range base.Fields {
			row.Columns[i] = field.Type.Null()
		}
		for old, field := range v.Columns {
			if i := c.position(from, old); i >= 0 {
				row.Columns[i] = c.values(field.Slice(v.Index, v.Index+1).As(from.Fields[old].Type), base.Fields[i].Type)
			}
		}
		return row
	})
}

func mapValues[T any](column *types.Column, to *types.Type, f func(T) T) *types.Column {
	mapped := make([]T, column.Len())
	for i, v := range types.Values[T](column) {
		if !column.IsNull(i) {
			mapped[i] = f(v)
		}
	}
	return types.Wrap(to, mapped, slices.Clone(column.Nulls()))
}

// propagate gives the new definition of an object's type to all that hold the old one.
func (ed *Editor) propagate(owner catalog.Object, from *types.Type, c conversion) error {
	for _, dependent := range ed.Bind.Catalog.Dependents(owner.Identity().OID) {
		// Either may have changed again, through an earlier dependent.
		holder, to := ed.Bind.Catalog.ByOID(dependent.Identity().OID), ed.Bind.Catalog.TypeByOID(from.OID)
		r := retyping{conversion: c, to: to}
		private := tree.Clone(holder)
		if tree.Walk(private, r.visit); !r.changed {
			continue
		}
		if err := ed.Claim(holder); err != nil {
			return err
		}
		var err error
		if table, ok := private.(*catalog.Table); ok {
			err = ed.convertRows(holder.(*catalog.Table), table, c)
		} else {
			err = ed.storeMoved(private, c)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// convertRows stores a table in which some types have new definitions.
func (ed *Editor) convertRows(old, table *catalog.Table, c conversion) error {
	for i, index := range table.Indexes { // an expression may have a type that no column has
		if !slices.EqualFunc(old.KeyExprs(old.Indexes[i]), table.KeyExprs(index), func(was, is *expr.Expr) bool { return !c.changesValues(was.Type, is.Type) }) {
			index.Storage = ed.Tx.NewOID()
		}
	}
	var positions []int
	for i, was := range old.Columns {
		if c.changesValues(was.Type, table.Columns[i].Type) {
			positions = append(positions, i)
		}
	}
	if len(positions) == 0 {
		return ed.storeMoved(table, c)
	}
	convert := func(k int, rows *types.Batch) (*types.Column, error) {
		return c.values(rows.Columns[positions[k]], table.Columns[positions[k]].Type), nil
	}
	if err := ed.Rewrite(old, table, storage.Rewriting{Reads: positions, Writes: positions, Compute: convert}); err != nil {
		return err
	}
	table.Converted = true
	return ed.storeMoved(table, c)
}

// retyping puts the new definition of one type into a private object.
type retyping struct {
	conversion
	to      *types.Type
	changed bool
}

func (r *retyping) visit(place any) bool {
	switch node := place.(type) {
	case **types.Type:
		*node = r.replace(*node)
	case **types.Column:
		if t := r.replace((*node).Type); t != (*node).Type {
			*node = r.values(*node, t)
		}
	case **expr.Routine:
		if (*node).OID != 0 {
			routine := tree.Clone([]expr.Routine{**node})
			tree.Walk(routine, r.visit)
			*node = &routine[0]
		}
	case *expr.Derived:
		if node.View != 0 && node.Row != nil && node.Row.Type.Is(r.to) { // the view may have more columns
			for _, field := range r.to.Fields[len(node.Columns):] {
				node.Columns = append(node.Columns, expr.NewVar(field.Name, field.Type, field.Typmod))
			}
		}
	case *expr.Functions:
		r.moveColumns(node)
	case *expr.Expr:
		r.moveFields(node)
	}
	return true
}

// moveColumns adjusts the columns of functions in FROM that still return rows of the old type.
func (r *retyping) moveColumns(source *expr.Functions) {
	var columns []*expr.Expr
	rest := source.Columns
	for _, call := range source.Calls {
		own := rest[:depend.Width(call)]
		if rest = rest[len(own):]; !call.Expand || !call.Expr.Type.Is(r.to) {
			columns = append(columns, own...)
			continue
		}
		first := len(columns)
		for _, field := range r.to.Fields {
			columns = append(columns, expr.NewVar(field.Name, field.Type, field.Typmod))
		}
		for old, column := range own {
			if i := r.position(call.Expr.Type, old); i >= 0 {
				columns[first+i] = column
			}
		}
	}
	source.Columns = append(columns, rest...)
}

// moveFields adjusts a node that builds or takes apart a row, and still has the old type.
func (r *retyping) moveFields(e *expr.Expr) {
	switch {
	case e.Kind == expr.Field && e.Args[0].Type.Underlying().Is(r.to):
		e.Index = r.position(e.Args[0].Type, e.Index)
	case e.Kind == expr.RowOf && e.Type.Is(r.to):
		args := make([]*expr.Expr, len(r.to.Fields))
		for i, field := range r.to.Fields {
			args[i] = expr.NewConst(field.Type.Null())
		}
		for old, arg := range e.Args {
			if i := r.position(e.Type, old); i >= 0 {
				args[i] = arg
			}
		}
		e.Args = args
	}
}

func (r *retyping) replace(t *types.Type) *types.Type {
	replacement := t
	switch {
	case t.Is(r.to):
		replacement = r.to
	case t.Elem != nil && t.Base == nil:
		if element := r.replace(t.Elem); element != t.Elem {
			replacement = element.Array
		}
	case t.Is(types.Record):
		fields := slices.Clone(t.Fields)
		for i := range fields {
			fields[i].Type = r.replace(fields[i].Type)
		}
		if !slices.Equal(fields, t.Fields) {
			replacement = types.RecordOf(fields)
		}
	}
	r.changed = r.changed || replacement != t
	return replacement
}

// HoldersOf returns the columns of tables whose values contain values of the type that owner defines.
func (ed *Editor) HoldersOf(owner catalog.Object) (columns []catalog.Ref) {
	pending, seen := []catalog.Object{owner}, map[catalog.Object]bool{}
	for ; len(pending) > 0; pending = pending[1:] {
		t := catalog.TypeOf(pending[0])
		isIt := func(other *types.Type) bool { return other.Is(t) || other.Is(t.Array) }
		for _, dependent := range ed.Tx.Catalog().Dependents(pending[0].Identity().OID) {
			holds := catalog.KindOf(dependent) == catalog.DomainKind && isIt(catalog.TypeOf(dependent).Base)
			for _, column := range catalog.ColumnsOf(dependent) {
				_, stores := dependent.(*catalog.Table)
				if holds = holds || isIt(column.Type); stores && isIt(column.Type) {
					columns = append(columns, depend.ColumnRef(dependent, column.Number))
				}
			}
			if holds && !seen[dependent] {
				pending, seen[dependent] = append(pending, dependent), true
			}
		}
	}
	return columns
}

// RefuseIfStored fails if a table has values of the type of owner, whose columns are to change.
func (ed *Editor) RefuseIfStored(owner catalog.Object) error {
	holders := ed.HoldersOf(owner)
	if len(holders) == 0 {
		return nil
	}
	table := ed.Tx.Catalog().ByOID(holders[0].OID).(*catalog.Table)
	message := `cannot alter table "%s" because column "%s.%s" uses its row type`
	if _, isType := owner.(*catalog.Type); isType {
		message = `cannot alter type "%s" because column "%s.%s" uses it`
	}
	return pgerr.New(pgerr.FeatureNotSupported, message, owner.Identity().Name.Name, table.Name.Name, table.Columns[table.Position(holders[0].Column)].Name)
}
