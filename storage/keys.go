package storage

import "github.com/pgflat/pgflat/storage/catalog"

// indexKeys turns the Keys of new tables into indexes.
func (tx *Tx) indexKeys(changes []catalog.Change) {
	for _, change := range changes {
		table, ok := change.Object.(*catalog.Table)
		if !ok || len(table.Indexes) > 0 {
			continue
		}
		for _, key := range table.Keys {
			def := &catalog.Index{Table: table.OID, Method: catalog.BTree, Unique: true, Primary: key.Primary, Constraint: tx.NewOID()}
			def.OID, def.Storage, def.Name = tx.NewOID(), def.Constraint, catalog.Name{Schema: table.Name.Schema, Name: key.Name}
			for _, position := range key.Columns {
				def.Keys = append(def.Keys, catalog.IndexKey{Column: table.Columns[position].Number})
			}
			table.Indexes = append(table.Indexes, def)
		}
	}
}
