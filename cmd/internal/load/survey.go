package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/pgflat/pgflat/cmd/internal/datafile"
)

// maxColumns is the most that a table can have.
const maxColumns = 1600

// A source is a column of the file, with what its values have shown.
type source struct {
	datafile.Column
	profile
	// rows counts those that have the column, if only as a null. It is sparse if others do not.
	rows   int64
	sparse bool
	// values counts those that are not blank. Of them, typed are more than text, and plains are nothing else.
	values, typed, plains int64
	// The numbers of the first and the last row, and of the first with a value.
	first, last, firstValue int64
	// The first value that is only text, and the first that needs a Notation.
	plain, local example
}

type example struct {
	row   int64
	value string
}

var errEnough = errors.New("enough rows")

// survey finds the columns of the first rows.
func survey(ctx context.Context, f *datafile.File, n Notation, limit int64) (sources []*source, err error) {
	byName := map[string]*source{}
	add := func(column datafile.Column) *source {
		s := &source{Column: column, profile: newProfile(column.Name)}
		byName[column.Name], sources = s, append(sources, s)
		return s
	}
	for _, column := range f.Columns {
		add(column)
	}
	var rows int64
	err = f.Each(func(row datafile.Row) error {
		for _, field := range row.Fields {
			s := byName[field.Name]
			if s == nil {
				s = add(datafile.Column{Name: strings.Clone(field.Name)})
			}
			s.record(row.Number, field.Value, n)
		}
		if len(row.Fields) > 0 {
			rows++
		}
		switch {
		case len(sources) > maxColumns:
			return f.At(row.Number, fmt.Errorf("more than %d columns, which no table can have", maxColumns))
		case rows >= limit:
			return errEnough
		}
		return ctx.Err()
	})
	if err != nil && !errors.Is(err, errEnough) {
		return nil, err
	}
	for _, s := range sources {
		s.sparse = s.rows < rows
	}
	return sources, nil
}

func (s *source) record(row int64, v datafile.Value, n Notation) {
	s.rows, s.first, s.last = s.rows+1, cmp.Or(s.first, row), row
	if !hasValue(v) {
		return
	}
	// Parquet can hold embeddings as strings.
	if s.firstValue == 0 && s.Type == "text" && s.namedAsVector && s.holdsAsVector(v) {
		s.Type = fmt.Sprintf("vector(%d)", s.dim)
	}
	if s.firstValue = cmp.Or(s.firstValue, row); s.Type != "" || s.certain {
		return
	}
	holders := s.observe(v, n)
	first := &s.plain
	switch s.values++; {
	case holders&^(localNumber|localDate|text|anyJSON) != 0:
		s.typed++
		return
	case holders&(localNumber|localDate) != 0:
		first = &s.local
	default:
		s.plains++
	}
	if first.row == 0 {
		*first = example{row, strings.Clone(strings.TrimSpace(v.Data))}
	}
}
