package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/storage/catalog"
)

func (s *statement) createExtension(n *pg.CreateExtensionStmt) error {
	// Extensions have one name space, whatever their schemas.
	if err := s.Tx.ClaimName(s.Functions.Ctx, catalog.Name{Name: n.Extname}); err != nil {
		return err
	}
	if s.Tx.Catalog().Extension(n.Extname) != nil {
		exists := pgerr.New(pgerr.DuplicateObject, `extension "%s" already exists`, n.Extname)
		if !n.IfNotExists {
			return exists
		}
		s.skip(exists, exists.Code)
		return nil
	}
	if !builtin.HasExtension(n.Extname) {
		return pgerr.New(pgerr.FeatureNotSupported, `extension "%s" is not available`, n.Extname)
	}
	var qualifier string
	for _, node := range n.Options {
		switch option := node.GetDefElem(); option.Defname {
		case "schema":
			qualifier = word(option.Arg)
		case "new_version":
			return pgerr.Unsupported("CREATE EXTENSION ... VERSION")
		}
	}
	schema, err := s.creationSchema(qualifier)
	if err != nil {
		return err
	}
	return s.store(&catalog.Extension{Ident: catalog.Ident{OID: s.Tx.NewOID(), Name: catalog.Name{Schema: schema, Name: n.Extname}}})
}
