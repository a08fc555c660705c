package settings

import (
	"maps"
	"slices"
	"strconv"

	"github.com/pgflat/pgflat/sql/pgcatalog"
)

// listed returns the built-in settings in order of name, but for those that show the Identity.
func listed() (rows []*setting) {
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		if row := byKey[key]; row.identity == nil {
			rows = append(rows, row)
		}
	}
	return rows
}

// Describe returns the built-in settings as pg_settings shows them, in order of name.
func (s *Settings) Describe() (all []pgcatalog.Setting) {
	for _, row := range listed() {
		d := row.about
		d.Name, d.Value, d.Reset, d.Initial = row.name, row.inUnit(s.current), row.inUnit(s.initial), row.inUnit(builtin)
		switch {
		case d.Value != d.Reset:
			d.Source = "session"
		case d.Reset != row.inUnit(s.server):
			d.Source = "client"
		case d.Reset != d.Initial:
			d.Source = "command line"
		default:
			d.Source = "default"
		}
		all = append(all, d)
	}
	return all
}

// inUnit is show with a quantity as a bare number.
func (s *setting) inUnit(v *Values) string {
	if s.scale.units == nil {
		return s.show(v)
	}
	n, _ := s.scale.parse(s.name, s.show(v)) // it was checked when it was set
	return strconv.FormatInt(n, 10)
}
