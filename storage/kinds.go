package storage

import (
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/storage/catalog"
)

// storedKinds has one value of each type that an acl.Record, a catalog.Object or an expr.Source may
// hold. Files know a kind, like a field, by its Go name, so renaming or removing one needs a new disk.Version.
var storedKinds = []any{
	&acl.Database{},
	&acl.Membership{},
	&acl.Role{},
	&acl.Server{},
	&acl.Settings{},

	&catalog.Extension{},
	&catalog.Function{},
	&catalog.Index{},
	&catalog.Schema{},
	&catalog.Sequence{},
	&catalog.Table{},
	&catalog.Type{},
	&catalog.View{},

	&expr.CTERef{},
	&expr.Derived{},
	&expr.Functions{},
	&expr.Join{},
	&expr.SetOperation{},
	&expr.Stream{},
	&expr.Table{},
	&expr.Values{},
	&expr.Write{},
}
