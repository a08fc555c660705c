// Package copyformat reads and writes the data of COPY: text, CSV and binary.
//
// Reading has two stages. The caller's goroutine cuts the stream into chunks of whole rows, which is
// cheap, and other goroutines decode the chunks into columns.
//
// Invariants:
//   - Rows and errors come in the order of the input, however many goroutines decode it.
//   - Where the client cuts its messages makes no difference.
//   - Memory grows with the longest row, and not with the stream or with a length that it claims.
package copyformat

import (
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/option"
	"github.com/pgflat/pgflat/exec/settings"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/parse"
)

// Format is the checked options of a COPY, applied to its columns.
type Format struct {
	Binary bool
	csv    bool
	fields []types.Field

	delimiter, quote, escape byte
	null                     string
	defaultMarker            *string
	header, matchHeader      bool

	forceQuote, forceNotNull, forceNull []bool // by column

	ignoreErrors bool
	rejectLimit  int
	verbosity    string
}

// restrictions says where each option applies.
var restrictions = map[string]struct{ notBinary, csvOnly, fromOnly, toOnly bool }{
	"format":         {},
	"encoding":       {},
	"log_verbosity":  {},
	"header":         {},
	"reject_limit":   {},
	"delimiter":      {notBinary: true},
	"null":           {notBinary: true},
	"default":        {notBinary: true},
	"quote":          {csvOnly: true},
	"escape":         {csvOnly: true},
	"force_quote":    {csvOnly: true, toOnly: true},
	"force_not_null": {csvOnly: true, fromOnly: true},
	"force_null":     {csvOnly: true, fromOnly: true},
	"on_error":       {fromOnly: true},
	"freeze":         {fromOnly: true},
}

// NewFormat checks the options of a COPY of the given columns.
func NewFormat(stmt *pg.CopyStmt, fields []types.Field) (*Format, error) {
	f := &Format{fields: fields, delimiter: '\t', null: `\N`, quote: '"'}
	options, err := option.List(stmt.Options)
	if err != nil {
		return nil, err
	}
	// The format goes first, because the other options depend on it, and QUOTE before ESCAPE.
	for _, name := range []string{"quote", "format"} {
		if i := slices.IndexFunc(options, func(o option.Option) bool { return o.Name == name }); i > 0 {
			first := options[i]
			options = slices.Insert(slices.Delete(options, i, i+1), 0, first)
		}
	}
	for _, o := range options {
		if err := f.checkApplies(o, stmt.IsFrom); err != nil {
			return nil, err
		}
		if err := f.set(o, stmt.IsFrom); err != nil {
			return nil, err
		}
	}
	return f, f.checkTogether()
}

func (f *Format) checkApplies(o option.Option, from bool) error {
	r, known := restrictions[o.Name]
	name := strings.ToUpper(o.Name)
	switch {
	case !known:
		return o.Unrecognized()
	case r.notBinary && f.Binary:
		return pgerr.New(pgerr.SyntaxError, "cannot specify %s in BINARY mode", name)
	case r.csvOnly && !f.csv:
		return pgerr.New(pgerr.FeatureNotSupported, "COPY %s requires CSV mode", name)
	case r.toOnly && from:
		return pgerr.New(pgerr.FeatureNotSupported, "COPY %s cannot be used with COPY FROM", name)
	case o.Name == "default" && !from:
		return pgerr.New(pgerr.FeatureNotSupported, "COPY DEFAULT cannot be used with COPY TO")
	case r.fromOnly && !from:
		return pgerr.New(pgerr.InvalidParameterValue, "COPY %s cannot be used with COPY TO", name)
	}
	return nil
}

func (f *Format) set(o option.Option, from bool) (err error) {
	switch o.Name {
	case "freeze": // rows are never frozen
		_, err = o.Bool()
	case "header":
		err = f.setHeader(o, from)
	case "force_quote":
		f.forceQuote, err = f.columnSet(o)
	case "force_not_null":
		f.forceNotNull, err = f.columnSet(o)
	case "force_null":
		f.forceNull, err = f.columnSet(o)
	default:
		var text string
		if text, err = o.Text(); err == nil {
			err = f.setText(o, text)
		}
	}
	return err
}

func (f *Format) setText(o option.Option, text string) (err error) {
	switch o.Name {
	case "format":
		f.Binary, f.csv = text == "binary", text == "csv"
		if f.csv {
			f.delimiter, f.null, f.escape = ',', "", f.quote
		}
		return checkChoice(o, "format", text, text, "text", "csv", "binary")
	case "delimiter":
		f.delimiter, err = oneByte(o, text)
	case "quote":
		f.quote, err = oneByte(o, text)
		f.escape = f.quote
	case "escape":
		f.escape, err = oneByte(o, text)
	case "null":
		f.null = text
	case "default":
		f.defaultMarker = &text
	case "encoding":
		if !settings.IsUTF8(text) {
			return pgerr.Unsupported(`COPY in the encoding "` + text + `"`)
		}
	case "on_error":
		f.ignoreErrors = strings.EqualFold(text, "ignore")
		return checkChoice(o, "ON_ERROR", text, strings.ToLower(text), "stop", "ignore")
	case "log_verbosity":
		f.verbosity = strings.ToLower(text)
		return checkChoice(o, "LOG_VERBOSITY", text, f.verbosity, "silent", "default", "verbose")
	case "reject_limit":
		if f.rejectLimit, err = strconv.Atoi(text); err != nil || f.rejectLimit <= 0 {
			return pgerr.New(pgerr.InvalidParameterValue, "REJECT_LIMIT (%s) must be greater than zero", text)
		}
	}
	return err
}

func checkChoice(o option.Option, name, written, value string, choices ...string) error {
	if slices.Contains(choices, value) {
		return nil
	}
	return pgerr.New(pgerr.InvalidParameterValue, `COPY %s "%s" not recognized`, name, written).At(o.Location)
}

func oneByte(o option.Option, text string) (byte, error) {
	if len(text) != 1 {
		return 0, pgerr.New(pgerr.FeatureNotSupported, "COPY %s must be a single one-byte character", o.Name)
	}
	return text[0], nil
}

func (f *Format) setHeader(o option.Option, from bool) (err error) {
	if text, _ := o.Text(); strings.EqualFold(text, "match") {
		if !from {
			return pgerr.New(pgerr.FeatureNotSupported, `cannot use "%s" with HEADER in COPY TO`, text)
		}
		f.header, f.matchHeader = true, true
	} else if f.header, err = o.Bool(); err != nil {
		return pgerr.New(pgerr.SyntaxError, `header requires a Boolean value or "match"`)
	}
	return nil
}

// columnSet reads a list of column names, or * for all.
func (f *Format) columnSet(o option.Option) ([]bool, error) {
	all := o.Arg.GetAStar() != nil
	if !all && o.Arg.GetList() == nil {
		return nil, pgerr.New(pgerr.InvalidParameterValue, `argument to option "%s" must be a list of column names`, o.Name).At(o.Location)
	}
	set := slices.Repeat([]bool{all}, len(f.fields))
	for _, item := range o.Arg.GetList().GetItems() {
		name := parse.Word(item)
		i := slices.IndexFunc(f.fields, func(field types.Field) bool { return field.Name == name })
		if i < 0 {
			return nil, pgerr.New(pgerr.InvalidColumnReference, `%s column "%s" not referenced by COPY`, strings.ToUpper(o.Name), name)
		}
		set[i] = true
	}
	return set, nil
}

func (f *Format) checkTogether() error {
	invalid := func(format string, args ...any) error { return pgerr.New(pgerr.InvalidParameterValue, format, args...) }
	switch {
	case f.delimiter == '\r' || f.delimiter == '\n':
		return invalid("COPY delimiter cannot be newline or carriage return")
	case strings.ContainsAny(f.null, "\r\n"):
		return invalid("COPY null representation cannot use newline or carriage return")
	case !f.csv && strings.IndexByte(`\.abcdefghijklmnopqrstuvwxyz0123456789`, f.delimiter) >= 0:
		return invalid(`COPY delimiter cannot be "%c"`, f.delimiter)
	case f.Binary && f.header:
		return pgerr.New(pgerr.FeatureNotSupported, "cannot specify HEADER in BINARY mode")
	case f.csv && f.delimiter == f.quote:
		return invalid("COPY delimiter and quote must be different")
	case strings.IndexByte(f.null, f.delimiter) >= 0:
		return invalid("COPY delimiter character must not appear in the NULL specification")
	case f.csv && strings.IndexByte(f.null, f.quote) >= 0:
		return invalid("CSV quote character must not appear in the NULL specification")
	case f.Binary && f.ignoreErrors:
		return pgerr.New(pgerr.SyntaxError, "only ON_ERROR STOP is allowed in BINARY mode")
	case f.rejectLimit > 0 && !f.ignoreErrors:
		return invalid("COPY REJECT_LIMIT requires ON_ERROR to be set to IGNORE")
	case f.defaultMarker != nil:
		return f.checkDefaultMarker(*f.defaultMarker)
	}
	return nil
}

func (f *Format) checkDefaultMarker(marker string) error {
	switch {
	case strings.ContainsAny(marker, "\r\n"):
		return pgerr.New(pgerr.InvalidParameterValue, "COPY default representation cannot use newline or carriage return")
	case strings.IndexByte(marker, f.delimiter) >= 0:
		return pgerr.New(pgerr.FeatureNotSupported, "COPY delimiter character must not appear in the DEFAULT specification")
	case f.csv && strings.IndexByte(marker, f.quote) >= 0:
		return pgerr.New(pgerr.FeatureNotSupported, "CSV quote character must not appear in the DEFAULT specification")
	case marker == f.null:
		return pgerr.New(pgerr.FeatureNotSupported, "NULL specification and DEFAULT specification cannot be the same")
	}
	return nil
}

// in reports whether a column is in a set that may be absent.
func in(set []bool, column int) bool { return set != nil && set[column] }
