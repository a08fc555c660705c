package scope

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind/internal/build"
	"github.com/pgflat/pgflat/sql/bind/internal/resolve"
	"github.com/pgflat/pgflat/sql/parse"
)

// UnqualifiedColumn returns the innermost column of a name or, failing that, the whole row of such a table.
func (l *Level) UnqualifiedColumn(name string, at int32) *expr.Expr {
	for s := l; s != nil; s = s.parent {
		if c := s.FindColumn(name, at); c != nil {
			return s.Use(c, at)
		}
		if value := s.unqualifiedSystemColumn(name, at); value != nil {
			return value
		}
	}
	if s, it := l.findItem(resolve.QualifiedName{Name: name}, at); it != nil {
		return s.UseRow(it, at)
	}
	panic(l.UndefinedColumn("", name, at))
}

// FindColumn returns the one column of this level that a name without a qualifier reaches, or nil.
func (l *Level) FindColumn(name string, at int32) (found *Column) {
	for _, e := range l.Visible {
		if !e.ByColumn {
			continue
		}
		if c := e.Find(name, at); c != nil {
			if found != nil {
				panic(ambiguousColumn(name, at))
			}
			e.checkAllowed(at)
			found = c
		}
	}
	return found
}

// Qualifier returns the item that all but the last part of ref name, and its level.
func (l *Level) Qualifier(ref *pg.ColumnRef) (*Level, *Item) {
	l.set.names.CheckDatabase(ref.Fields, 4, ref.Location)
	parts := ref.Fields[:len(ref.Fields)-1]
	n := resolve.QualifiedName{Name: parse.Word(parts[len(parts)-1])}
	if len(parts) > 1 {
		n.Schema = parse.Word(parts[len(parts)-2])
	}
	s, it := l.findItem(n, ref.Location)
	if it == nil {
		panic(l.missingItem(n, ref.Location))
	}
	return s, it
}

func (l *Level) findItem(n resolve.QualifiedName, at int32) (*Level, *Item) {
	for s := l; s != nil; s = s.parent {
		var found *Item
		for _, e := range s.Visible {
			if !e.ByName || !e.answersTo(n) {
				continue
			}
			if found != nil {
				panic(pgerr.New(pgerr.AmbiguousAlias, `table reference "%s" is ambiguous`, n.Name).At(at))
			}
			e.checkAllowed(at)
			found = e.Item
		}
		if found != nil {
			return s, found
		}
	}
	return nil, nil
}

// EndsInStar reports whether the last part of a dotted name is *.
func EndsInStar(parts []*pg.Node) bool {
	return len(parts) > 0 && parts[len(parts)-1].GetAStar() != nil
}

// AllColumns expands *.
func (l *Level) AllColumns(at int32) (outputs []expr.Output) {
	if len(l.Visible) == 0 {
		panic(pgerr.New(pgerr.SyntaxError, "SELECT * with no tables specified is not valid").At(at))
	}
	for _, e := range l.Visible {
		if e.ByColumn {
			outputs = l.AppendColumns(outputs, e.Item, at)
		}
	}
	return outputs
}

// AppendColumns expands the * of one item.
func (l *Level) AppendColumns(outputs []expr.Output, it *Item, at int32) []expr.Output {
	outputs = slices.Grow(outputs, len(it.Columns))
	for i := range it.Columns {
		if c := &it.Columns[i]; !c.Hidden {
			outputs = append(outputs, l.set.Output(c.Name, l.Use(c, at)))
		}
	}
	return outputs
}

// IsColumn reports whether ref names a column or whole row of the statement.
func (l *Level) IsColumn(ref *pg.ColumnRef) bool {
	first, at := parse.Word(ref.Fields[0]), ref.Location
	for s := l; s != nil && len(ref.Fields) == 1; s = s.parent {
		if s.FindColumn(first, at) != nil {
			return true
		}
	}
	_, it := l.findItem(resolve.QualifiedName{Name: first}, at)
	return it != nil && (len(ref.Fields) == 1 || EndsInStar(ref.Fields) || it.Find(parse.Word(ref.Fields[1]), at) != nil)
}

// AddVersion makes a version of the row visible by name, unless the name is taken.
func (l *Level) AddVersion(name string, version *Item, rowType *types.Type) {
	if slices.ContainsFunc(l.Visible, func(e Entry) bool { return e.ByName && e.Name == name }) {
		return
	}
	renamed := &Item{RowType: rowType, isAbsent: true}
	if version != nil {
		*renamed = *version
	} else {
		renamed.Columns = lists.Map(rowType.Fields, func(f types.Field) Column {
			return Column{Name: f.Name, Value: build.WithTypmod(build.Null(f.Type), f.Typmod)}
		})
	}
	renamed.Name, renamed.aliased = name, true
	l.Visible = append(l.Visible, Entry{Item: renamed, ByName: true})
}
