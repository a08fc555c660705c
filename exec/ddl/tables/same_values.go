package tables

import (
	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// keepsValues reports whether the new value of a column is the one that it has in the old table.
func keepsValues(ed *edit.Editor, old *catalog.Table, number int16, value *expr.Expr) bool {
	was := old.Position(number)
	if was < 0 {
		return false
	}
	_, keeps := keptTypmod(ed, old.Columns[was].Var, value)
	return keeps
}

// keptTypmod reports whether e is a column under conversions that can neither change nor refuse a value. If so, it returns
// a modifier of the underlying type to which the values conform.
func keptTypmod(ed *edit.Editor, column, e *expr.Expr) (typmod types.Typmod, keeps bool) {
	if e.Equal(column) {
		return column.Typmod, true
	}
	shifts := shiftsZone(e) && ed.Functions.Zone.IsUTC() // by nothing
	if e.Kind != expr.Relabel && e.Kind != expr.Fit && !shifts {
		return 0, false
	}
	typmod, keeps = keptTypmod(ed, column, e.Args[0])
	switch {
	case e.Kind == expr.Fit:
		return typmod, keeps && e.Type.Widens(typmod, e.Typmod)
	case shifts:
		return types.NoTypmod, keeps
	case e.Typmod != types.NoTypmod || !e.Type.Underlying().Is(e.Args[0].Type.Underlying()):
		return e.Typmod, keeps
	}
	return typmod, keeps
}

// shiftsZone reports whether e is a cast between timestamps with and without a zone.
func shiftsZone(e *expr.Expr) bool {
	isTimestamp := func(t *types.Type) bool { return t.Is(types.Timestamp) || t.Is(types.TimestampTZ) }
	return e.Kind == expr.Call && len(e.Args) == 1 && isTimestamp(e.Type) && isTimestamp(e.Args[0].Type) &&
		e.Func.OID == 0 && builtin.Of(e.Func).CastContext != 0
}
