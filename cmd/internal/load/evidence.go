package load

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/pgflat/pgflat/cmd/internal/datafile"
)

// evidence is what the cells of a column show of a choice between two notations.
type evidence struct {
	only    [2]example // the first cell that each alone can read
	neither bool       // the column holds something else, and so shows nothing
}

// readers returns which of two notations can read a cell.
type readers func(cell string) (first, second bool)

func commaOrPoint(cell string) (comma, point bool) {
	comma = commaDecimal().MatchString(cell)
	return comma, comma && !strings.Contains(cell, ",") || numberHolders(cell) != 0 || commaGroups().MatchString(cell)
}

func dayOrMonthFirst(cell string) (day, month bool) {
	parts := yearLast().FindStringSubmatch(cell)
	if parts == nil || len(parts[3]) < 4 {
		return false, false
	}
	first, _ := strconv.Atoi(parts[1])
	second, _ := strconv.Atoi(parts[2])
	return second <= 12, first <= 12
}

func (e *evidence) observe(row int64, cell string, read readers) {
	if e.neither || cell == "" {
		return
	}
	first, second := read(cell)
	e.neither = !first && !second
	for i, alone := range [...]bool{first && !second, second && !first} {
		if alone && e.only[i].row == 0 {
			e.only[i] = example{row, strings.Clone(cell)}
		}
	}
}

// verdict returns which notation the columns need, and a cell that shows it. It is -1 if they need neither or both.
func verdict(columns []evidence) (which int, proof example) {
	which = -1
	for _, c := range columns {
		for i, cell := range c.only {
			switch {
			case c.neither || cell.row == 0 || which == i:
			case which >= 0:
				return -1, example{}
			default:
				which, proof = i, cell
			}
		}
	}
	return which, proof
}

// settle fills in what a whole sheet leaves no doubt about, as 1,5 and 31/01/2024 do, and returns a note on each.
// Where commas part the cells, 1,5 may as well be a list.
func (n *Notation) settle(ctx context.Context, f *datafile.File) (notes []string) {
	numbers, dates := make([]evidence, len(f.Columns)), make([]evidence, len(f.Columns))
	_ = f.Each(func(row datafile.Row) error { // the load will meet the same error, before it commits
		for i, field := range row.Fields {
			cell := strings.TrimSpace(field.Data)
			numbers[i].observe(row.Number, cell, commaOrPoint)
			dates[i].observe(row.Number, cell, dayOrMonthFirst)
		}
		return ctx.Err()
	})
	note := func(what string, proof example) {
		notes = append(notes, fmt.Sprintf("Read %s, as line %d has %.40q", what, proof.row, proof.value))
	}
	if which, proof := verdict(numbers); which == 0 && !n.DecimalComma && f.Sheet.Delimiter != ',' {
		n.DecimalComma = true
		note("numbers with decimal commas", proof)
	}
	if which, proof := verdict(dates); which >= 0 && n.DateOrder == "" {
		n.DateOrder = [...]string{"dmy", "mdy"}[which]
		note("dates in the order "+n.DateOrder, proof)
	}
	return notes
}
