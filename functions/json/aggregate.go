package json

import (
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/detach"
	"github.com/pgflat/pgflat/internal/memory"
	"github.com/pgflat/pgflat/internal/types"
)

func (f flavor[D]) aggregates() (rows []functions.Builtin) {
	for _, v := range variants {
		addMember := func(g *gathered, r functions.Row) error {
			if r.IsNull(0) && f.isBinary() {
				return invalid("field name must not be null")
			}
			return f.member(g.encoder, &g.keys, v, cell{r.Columns[0], r.Index}, cell{r.Columns[1], r.Index})
		}
		addElement := func(g *gathered, r functions.Row) error { return v.element(g.encoder, cell{r.Columns[0], r.Index}) }
		rows = append(rows, f.gathering("_object_agg"+v.suffix(), functions.Args(types.Any, types.Any), gatheredObject, addMember))
		if !v.unique {
			rows = append(rows, f.gathering("_agg"+v.suffix(), functions.Args(types.AnyElement), gatheredArray, addElement))
		}
	}
	return rows
}

// gathered is a group's array or object so far, which stays open.
type gathered struct {
	*encoder
	keys     keySet
	reserved int
}

func (f flavor[D]) gathering(name string, args []*types.Type, s *spacing, add func(*gathered, functions.Row) error) functions.Builtin {
	return functions.Aggregate(f.Name+name, args, f.Of, functions.Fold[gathered, D]{
		Step: func(g *gathered, r functions.Row) error {
			if g.encoder == nil {
				g.encoder = f.newEncoder(r.Context)
				g.openSpaced(s)
			}
			if err := add(g, r); err != nil {
				return err
			}
			added := g.Size() - g.reserved
			g.reserved += added
			return r.Reserve(added)
		},
		Final: func(g *gathered, site *functions.Site) (D, error) {
			if g.Size() < memory.Large {
				return f.result(g.encoder)
			}
			whole := g.encoder // whose keys may take long to sort
			return detach.Run(site.Ctx, func() (D, error) { return f.result(whole) })
		},
	}).AcceptsNull().Stable()
}
