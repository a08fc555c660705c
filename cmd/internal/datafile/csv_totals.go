package datafile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// totalsLabel returns the first cell of a row that has a word for "total" and, besides that, only numbers.
func totalsLabel(cells []Field) (label Field, ok bool) {
	cells = slices.DeleteFunc(slices.Clone(cells), func(cell Field) bool { return strings.TrimSpace(cell.Data) == "" })
	words := regexp.MustCompile(`(?i)^\s*((grand|sub)[- ]?)?(tota+l[es]?|total général|sum|summ[ae]|somme|gesamt(ergebnis|summe)?|razem|итого|合計|合计|总计)[\s:]*$`)
	amount := regexp.MustCompile(`^[^\pL\[{]*\d\PL*$`)
	if len(cells) < 2 || !words.MatchString(cells[0].Data) {
		return Field{}, false
	}
	return cells[0], !slices.ContainsFunc(cells[1:], func(cell Field) bool { return !amount.MatchString(cell.Data) })
}

// Doubt asks the user whether a row of CSV is data, unless they have said so.
func (f *File) Doubt(line int64, cell Field, kind string) error {
	if slices.Contains(f.Sheet.KeepLines, line) {
		return nil
	}
	return f.At(line, fmt.Errorf("%.40q looks like %s: leave it out with --skip-line %d, or load it with --keep-line %[3]d",
		cell.Data, kind, line), cell.Name)
}
