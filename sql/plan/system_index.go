package plan

import (
	"github.com/pgflat/pgflat/storage/catalog"
)

// minSystemRows is the size from which a system table is worth an index.
const minSystemRows = 128

// systemKeys are the columns by which clients look into system tables, and about how many rows share a value.
var systemKeys = map[string]float64{
	"oid": 1, "relname": 1, "typname": 1, "proname": 2, "conname": 1,
	"attrelid": 10, "adrelid": 2, "conrelid": 5, "confrelid": 2, "conindid": 1, "indrelid": 2, "indexrelid": 1,
	"seqrelid": 1, "tgrelid": 2, "polrelid": 2, "ev_class": 1, "enumtypid": 5, "objid": 2, "refobjid": 10, "objoid": 2,
}

// indexSystem gives a scan of a large system table an index on each of those. The catalog does not know
// them: rows are sought among its objects, until entries have been asked for often enough to be made.
func (p *estimator) indexSystem(scan *Scan, rows float64) {
	for i := 0; i < len(scan.Table.Columns) && rows >= minSystemRows; i++ {
		column := &scan.Table.Columns[i]
		perValue, isKey := systemKeys[column.Name]
		if !isKey {
			continue
		}
		index := &catalog.Index{Method: catalog.BTree, Table: scan.Table.OID, Keys: []catalog.IndexKey{{Column: column.Number}}}
		index.Name.Name = scan.Table.Name.Name + "_" + column.Name + "_index"
		scan.indexes = append(scan.indexes, scanIndex{Index: index, keys: []key{{scan.Columns[i], &index.Keys[0]}}})
		p.scanned.of(scan.Columns[i]).values = rows / perValue
	}
}
