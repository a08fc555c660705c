package depend

import (
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/storage/catalog"
)

// UndefinedColumn is the error for a column that a relation lacks.
func UndefinedColumn(owner catalog.Object, name string) *pgerr.Error {
	return pgerr.New(pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, owner.Identity().Name.Name)
}

// ColumnOf returns a pointer to the column of that name.
func ColumnOf(owner catalog.Object, name string) (*catalog.Column, error) {
	columns := catalog.ColumnsOf(owner)
	if i := catalog.ColumnNamed(columns, name); i >= 0 {
		return &columns[i], nil
	}
	return nil, UndefinedColumn(owner, name)
}
