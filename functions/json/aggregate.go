package json

import (
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/types"
)

func (f flavor[D]) aggregates() (rows []functions.Builtin) {
	for _, v := range variants {
		addMember := func(g *gathered, r functions.Row) error {
			if r.IsNull(0) && f.isBinary() {
				return invalid("field name must not be null")
			}
			return f.member(&g.encoder, &g.list, v, cell{r.Columns[0], r.Index}, cell{r.Columns[1], r.Index})
		}
		rows = append(rows, f.gathering("_object_agg"+v.suffix(), functions.Args(types.Any, types.Any), "{ ", " }", addMember))
		if !v.unique {
			rows = append(rows, f.gathering("_agg"+v.suffix(), functions.Args(types.AnyElement), "[", "]", v.addElement))
		}
	}
	return rows
}

// gathered is the text of a group's array or object so far.
type gathered struct {
	encoder
	list
}

func (f flavor[D]) gathering(name string, args []*types.Type, opening, closing string, add func(*gathered, functions.Row) error) functions.Builtin {
	return functions.Aggregate(f.Name+name, args, f.Of, functions.Fold[gathered, D]{
		Step: func(g *gathered, r functions.Row) error {
			held := cap(g.out)
			if g.ctx = r.Context; held == 0 {
				g.write(opening)
			}
			if err := add(g, r); err != nil {
				return err
			}
			return r.Reserve(cap(g.out) - held)
		},
		Final: func(g *gathered, _ *functions.Site) (D, error) { return f.fromText(append(g.out, closing...)) },
	}).AcceptsNull().Stable()
}

// addElement starts a new line for each array or row after the first, as PostgreSQL does.
func (v variant) addElement(g *gathered, r functions.Row) error {
	if v.absentOnNull && r.IsNull(0) {
		return nil
	}
	breaksLine := g.started && !r.IsNull(0) && isStructured(r.Columns[0].Type)
	if g.separate(&g.encoder); breaksLine {
		g.write("\n ")
	}
	return g.value(r.Columns[0], r.Index)
}
