package load

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/jackc/pgx/v5"

	"github.com/pgflat/pgflat/cmd/internal/datafile"
	"github.com/pgflat/pgflat/internal/datetime"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/types"
)

// The positions of the file's columns that go nowhere.
const (
	skipped = -1 - iota
	unused  // as long as it has no value
)

// rowNumber names the column that identifies the rows of a file of nothing but vectors.
const rowNumber = "id"

// A plan says how the file's columns become the table's. It does not change while rows are sent.
type plan struct {
	Options
	file      *datafile.File
	table     pgx.Identifier
	columns   []column       // those that COPY fills
	positions map[string]int // in columns, by the file's names
	numbered  bool           // the last column gets the row's position
	binary    bool
	defaults  bool // absent values are marked, which only text can do
	session   types.Context
	result    Result
}

func (p *plan) note(format string, args ...any) {
	p.result.Notes = append(p.result.Notes, fmt.Sprintf(format, args...))
}

func (p *plan) prepare(ctx context.Context, conn *pgx.Conn, sources []*source) (err error) {
	var name []string
	if err := conn.QueryRow(ctx, "SELECT parse_ident($1)", pgx.QueryExecModeExec, p.Table).Scan(&name); err != nil {
		return fmt.Errorf("--table takes a name as SQL writes it, so one like this needs double quotes: %w", err)
	}
	p.table, p.positions, p.result.Notes = name, map[string]int{}, slices.Clone(p.file.Notes)
	if sources, err = p.wanted(sources); err != nil {
		return err
	}
	columns, err := describe(ctx, conn, p.table)
	switch {
	case err != nil:
	case len(columns) == 0:
		err = p.create(ctx, conn, sources)
	case len(p.Types) > 0:
		err = fmt.Errorf("--type is for a new table, and %s exists", p.Table)
	default:
		err = p.match(sources, columns)
	}
	if err != nil {
		return err
	}
	p.defaults = slices.ContainsFunc(p.columns, func(c column) bool { return c.hasDefault && c.source != nil && c.source.sparse })
	p.session.Now = time.Now()
	p.session.Zone, err = datetime.ParseTimeZone(conn.PgConn().ParameterStatus("TimeZone"))
	p.binary = err == nil && !p.defaults && !slices.ContainsFunc(p.columns, func(c column) bool { return !c.hasBinaryForm() })
	return nil
}

// wanted drops the columns that are to be skipped, and those with neither a name nor a value.
func (p *plan) wanted(sources []*source) ([]*source, error) {
	names := lists.Map(sources, func(s *source) string { return s.Name })
	for _, name := range p.Skip {
		if i := find(names, name); i >= 0 {
			name = names[i]
		} else if p.file.Columns != nil { // a JSON key may come later than the sample
			return nil, fmt.Errorf("--skip %s: the file's columns are %q", name, names)
		}
		p.positions[name] = skipped
	}
	sources = slices.DeleteFunc(sources, func(s *source) bool {
		if p.positions[s.Name] == 0 && s.Unnamed && s.Type == "" && !s.valued {
			p.positions[s.Name] = unused
		}
		return p.positions[s.Name] < 0
	})
	if len(sources) == 0 {
		return nil, errors.New("the file has no columns to load")
	}
	return sources, nil
}

// find returns the position of name or, failing that, of the only one that differs from it in no more
// than case and punctuation. It is -1 if there is none.
func find(names []string, name string) int {
	if i := slices.Index(names, name); i >= 0 {
		return i
	}
	folded := lists.Map(names, fold)
	if i := slices.Index(folded, fold(name)); i >= 0 && !slices.Contains(folded[i+1:], folded[i]) {
		return i
	}
	return -1
}

func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '_' || r == '-' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// match finds each source's column in a table that exists.
func (p *plan) match(sources []*source, columns []column) error {
	names := lists.Map(columns, func(c column) string { return c.name })
	for _, s := range sources {
		i := find(names, s.Name)
		if i < 0 && s.Unnamed && p.file.Matrix {
			if i = soleVector(columns); i < 0 {
				return fmt.Errorf("name the column for the vectors with --columns NAME: %s has %q", p.Table, names)
			}
		}
		switch {
		case i < 0 && s.Unnamed && s.Name == datafile.IndexName:
			p.positions[s.Name] = skipped
			p.note("Left out the index column, which has no name")
		case i < 0:
			return fmt.Errorf("the file's column %q is not in %s, which has %q: leave it out with --skip %[1]q", s.Name, p.Table, names)
		case columns[i].generated:
			return fmt.Errorf("the table computes its column %q: leave the file's out with --skip %q", names[i], s.Name)
		default:
			p.add(columns[i], s)
		}
	}
	if i := find(names, rowNumber); p.file.Matrix && i >= 0 && !columns[i].hasDefault {
		p.columns, p.numbered = append(p.columns, columns[i]), true
	}
	return nil
}

func soleVector(columns []column) int {
	isVector := func(c column) bool { return c.isVector() }
	if i := slices.IndexFunc(columns, isVector); i >= 0 && !slices.ContainsFunc(columns[i+1:], isVector) {
		return i
	}
	return -1
}

// add lets several spellings of a JSON key share a column.
func (p *plan) add(c column, s *source) {
	i := slices.IndexFunc(p.columns, func(other column) bool { return other.name == c.name })
	if c.source = s; i < 0 {
		i, p.columns = len(p.columns), append(p.columns, c)
	}
	p.positions[s.Name] = i
}
