package fulltext

import (
	"slices"
	"strings"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/textsearch"
	"github.com/pgflat/pgflat/internal/textsearch/language"
	"github.com/pgflat/pgflat/internal/types"
)

var triggerFunctions = []functions.Builtin{
	updater("tsvector_update_trigger", namedConfiguration),
	updater("tsvector_update_trigger_column", configurationInColumn),
}

// updater returns a trigger whose arguments are a tsvector column, something from which configure
// finds the configuration, and the columns of the document.
func updater(name string, configure func(types.Row, string) (types.OID, error)) functions.Builtin {
	return functions.BeforeRow(name, func(env *functions.Env, f functions.Firing) (*types.Column, error) {
		if len(f.Arguments) < 3 {
			return nil, pgerr.New(pgerr.InternalError, "tsvector_update_trigger: arguments must be tsvector_field, ts_config, text_field1, ...)")
		}
		row := types.Values[types.Row](f.New)[0]
		target, err := fieldNamed(row, "tsvector column", f.Arguments[0], "tsvector", types.TSVector)
		if err != nil {
			return nil, err
		}
		configuration, err := configure(row, f.Arguments[1])
		if err != nil {
			return nil, err
		}
		document, err := documentOf(env, configuration, row, f.Arguments[2:])
		if err != nil {
			return nil, err
		}
		updated := types.Row{Type: row.Type}
		for _, column := range row.Columns {
			updated.Columns = append(updated.Columns, column.Slice(row.Index, row.Index+1))
		}
		updated.Columns[target] = types.TSVector.Column(document).As(row.Type.Fields[target].Type)
		result := f.New.Type.NewColumn(1)
		types.Append(result, updated)
		return result, nil
	})
}

func documentOf(env *functions.Env, configuration types.OID, row types.Row, names []string) (vector, error) {
	a, err := analyzers(&functions.Site{Env: env}, language.Configurations)(configuration)
	if err != nil {
		return "", err
	}
	var words []textsearch.Occurrence
	position := 0
	for _, name := range names {
		i, err := fieldNamed(row, "column", name, "a character", types.Text, types.Varchar, types.Bpchar)
		if err == nil && !row.Columns[i].IsNull(row.Index) {
			words, position, err = a.Append(words, types.Values[string](row.Columns[i])[row.Index], position)
		}
		if err != nil {
			return "", err
		}
	}
	return textsearch.NewDocument(words)
}

// fieldNamed returns the position of a column, which must be of one of the allowed types.
func fieldNamed(row types.Row, role, name, typeName string, allowed ...types.Ref) (int, error) {
	i := slices.IndexFunc(row.Type.Fields, func(f types.Field) bool { return f.Name == name })
	switch {
	case i < 0:
		return 0, pgerr.New(pgerr.UndefinedColumn, `%s "%s" does not exist`, role, name)
	case !slices.ContainsFunc(allowed, row.Type.Fields[i].Type.Underlying().Is):
		return 0, pgerr.New(pgerr.DatatypeMismatch, `column "%s" is not of %s type`, name, typeName)
	}
	return i, nil
}

func namedConfiguration(_ types.Row, name string) (types.OID, error) {
	if !strings.Contains(name, ".") {
		return 0, pgerr.New(pgerr.InvalidParameterValue, `text search configuration name "%s" must be schema-qualified`, name)
	}
	return configurationNamed(name)
}

func configurationInColumn(row types.Row, name string) (types.OID, error) {
	i, err := fieldNamed(row, "configuration column", name, "regconfig", types.RegConfig)
	if err != nil {
		return 0, err
	}
	if row.Columns[i].IsNull(row.Index) {
		return 0, pgerr.New(pgerr.NullValueNotAllowed, `configuration column "%s" must not be null`, name)
	}
	return types.Values[types.OID](row.Columns[i])[row.Index], nil
}
