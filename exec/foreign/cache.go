package foreign

import (
	"slices"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Cache is what one session has worked out from its latest catalog. Its zero value is empty.
type Cache struct {
	catalog     *catalog.Catalog
	references  map[types.OID][]catalog.Reference // by the table that they refer to
	constraints map[types.OID]*definition
}

// cacheOf returns the session's cache, emptied if the catalog has changed.
func cacheOf(session Session) *Cache {
	c := session.Known()
	if now := session.Catalog(); c.catalog != now {
		*c = Cache{now, map[types.OID][]catalog.Reference{}, map[types.OID]*definition{}}
	}
	return c
}

func (c *Cache) referencesTo(table *catalog.Table) []catalog.Reference {
	references, ok := c.references[table.OID]
	if !ok {
		references = c.catalog.ReferencesTo(table)
		c.references[table.OID] = references
	}
	return references
}

// definitionOf returns what a foreign key is now, or nil if it has been dropped.
func (c *Cache) definitionOf(was catalog.Reference) *definition {
	if d := c.constraints[was.OID]; d != nil {
		return d
	}
	if from, ok := c.catalog.ByOID(was.From.OID).(*catalog.Table); ok {
		if i := slices.IndexFunc(from.ForeignKeys, func(key catalog.ForeignKey) bool { return key.OID == was.OID }); i >= 0 {
			c.constraints[was.OID] = resolve(c.catalog, from, &from.ForeignKeys[i])
		}
	}
	return c.constraints[was.OID]
}
