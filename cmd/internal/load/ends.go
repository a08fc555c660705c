package load

import (
	"slices"
	"strings"

	"github.com/pgflat/pgflat/cmd/internal/datafile"
)

// checkEnds fails if nothing but the first or the last row of a sheet keeps a column from being numbers or
// dates, and that row has the shape of units or of totals. The sample's last row may not be the file's.
func (p *plan) checkEnds(sources []*source) error {
	if p.file.Sheet == nil {
		return nil
	}
	isWord := func(cell string) bool { return strings.IndexAny(strings.TrimLeft(cell, "+-.[{ "), "0123456789") != 0 }
	lacksData := func(s *source) bool {
		return s.firstValue != s.first || s.plain.row == s.first && isWord(s.plain.value)
	}
	units := !slices.ContainsFunc(sources, func(s *source) bool { return !lacksData(s) })
	for i, s := range sources {
		var kind string
		switch {
		case s.Type != "" || s.plains != 1 || s.values < 3 || !isWord(s.plain.value):
			continue
		case s.plain.row == s.first && units:
			kind = "a row of units, or a second header"
		case s.plain.row == s.last && i == 0:
			kind = "a row of totals, or a footnote"
		default:
			continue
		}
		if err := p.file.Doubt(s.plain.row, datafile.Field{Name: s.Name, Value: datafile.Value{Data: s.plain.value}}, kind); err != nil {
			return misfit{err}
		}
	}
	return nil
}
