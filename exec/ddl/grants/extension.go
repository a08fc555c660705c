package grants

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/exec/ddl/routines"
	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// The functions of an extension are built in, so the extension keeps their privileges.

func functionsOf(extension string) (routines []*expr.Routine) {
	for b := range builtin.All() {
		if b.Extension == extension && b.Name != "" {
			routines = append(routines, &b.Routine)
		}
	}
	return routines
}

// findInExtension returns the extension that has a function, or nil. There is no routine for one that
// cannot be called.
func findInExtension(ed *edit.Editor, n *pg.ObjectWithArgs) (*catalog.Extension, []*expr.Routine) {
	name := edit.RangeVar(n.Objname)
	differs := func(r *expr.Routine) bool {
		return r.Name != name.Relname || !n.ArgsUnspecified && !slices.EqualFunc(n.Objargs, r.Args, func(arg *pg.Node, wanted *types.Type) bool {
			t, err := routines.SignatureType(ed, arg.GetTypeName())
			return err == nil && t.Is(wanted)
		})
	}
	for _, offer := range catalog.Packages {
		extension := ed.Bind.Catalog.Extension(offer.Name)
		if extension == nil || !slices.Contains(ed.Bind.Schemas(name.Schemaname), extension.Name.Schema) {
			continue
		}
		found := slices.DeleteFunc(functionsOf(offer.Name), differs)
		if len(found) == 1 || slices.Contains(strings.Fields(offer.Uncallable), name.Relname) {
			return extension, found
		}
	}
	return nil, nil
}

func (g *granting) onFunctionsOf(extension *catalog.Extension, routines []*expr.Routine) error {
	if len(routines) == 0 {
		return nil
	}
	return Regrant(g.Editor, extension, func(object catalog.Object) (err error) {
		private := object.(*catalog.Extension)
		for _, routine := range routines {
			grant := private.GrantOn(routine)
			grant.ACL, err = g.attempt(grant.Guard(), grant.Guard(), acl.Execute, subject{catalog.FunctionKind, routine.Name, ""})
			if err != nil {
				return err
			}
			private.Grants = append(slices.DeleteFunc(private.Grants, func(old catalog.Grant) bool { return old.Routine == routine }), grant)
		}
		return nil
	})
}

// FirstGrants returns what default privileges give to the functions of a new extension.
func FirstGrants(ed *edit.Editor, name catalog.Name) (grants []catalog.Grant) {
	sample := &catalog.Function{Ident: catalog.Ident{Name: name}}
	if !ed.Bind.User.Superuser { // a trusted extension is installed as the first superuser
		sample.Owner = acl.Bootstrap
	}
	if ed.Adopt(sample); sample.ACL == nil {
		return nil
	}
	for _, routine := range functionsOf(name.Name) {
		grants = append(grants, catalog.Grant{Routine: routine, ACL: sample.ACL.Reassigned(sample.Owner, acl.Bootstrap)})
	}
	return grants
}
