package pgcatalog

import (
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

var pgExtension = project(ofKinds[*catalog.Extension](catalog.ExtensionKind),
	col("oid", types.OIDType, oidOf[*catalog.Extension]),
	col("extname", types.Name, nameOf[*catalog.Extension]),
	ask("extowner", types.OIDType, ownerOf[*catalog.Extension]),
	ask("extnamespace", types.OIDType, namespaceOf[*catalog.Extension]),
	col("extrelocatable", types.Bool, func(e *catalog.Extension) bool { return e.OID >= types.FirstUserOID }),
	col("extversion", types.Text, func(e *catalog.Extension) string { return e.Version }),
	null[*catalog.Extension]("extconfig", types.OIDType.Array),
	null[*catalog.Extension]("extcondition", types.Text.Array),
)
