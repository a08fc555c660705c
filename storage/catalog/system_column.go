package catalog

import (
	"slices"

	"github.com/pgflat/pgflat/internal/types"
)

// The Numbers of the columns that every table has beside its own.
const (
	CTID int16 = -1 - iota
	XMin
	CMin
	XMax
	CMax
	TableOID
)

// SystemColumns describes them, in ascending order of Number.
var SystemColumns = []Column{
	systemColumn(TableOID, "tableoid", types.OIDType.Type),
	systemColumn(CMax, "cmax", types.CID.Type),
	systemColumn(XMax, "xmax", types.XID.Type),
	systemColumn(CMin, "cmin", types.CID.Type),
	systemColumn(XMin, "xmin", types.XID.Type),
	systemColumn(CTID, "ctid", types.TID.Type),
}

func systemColumn(number int16, name string, t *types.Type) Column {
	return Column{Field: types.Field{Name: name, Type: t, Typmod: types.NoTypmod}, Number: number, NotNull: true}
}

// SystemColumn returns the system column of that name, or nil.
func SystemColumn(name string) *Column {
	if i := slices.IndexFunc(SystemColumns, func(c Column) bool { return c.Name == name }); i >= 0 {
		return &SystemColumns[i]
	}
	return nil
}
