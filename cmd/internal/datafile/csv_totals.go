package datafile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A lastRow is the last row that is not blank, among batches that are read in any order.
type lastRow struct {
	unread sync.WaitGroup // counts the batches that have yet to offer theirs
	mu     sync.Mutex
	excerpt
}

func (l *lastRow) offer(row excerpt) {
	defer l.unread.Done()
	l.mu.Lock()
	defer l.mu.Unlock()
	if row.line > l.line {
		l.excerpt = excerpt{strings.Clone(row.text), row.line}
	}
}

// checkTotals fails if the file's last row looks like one of totals.
func (c *csvFile) checkTotals(last Row) error {
	if label, ok := totalsLabel(last.Fields); ok {
		return c.Doubt(last.Number, label, "a row of totals")
	}
	return nil
}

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
