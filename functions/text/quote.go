package text

import (
	"strings"
	"unicode/utf8"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/ctype"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/raw"
	"github.com/pgflat/pgflat/internal/types"
)

var quoting = []functions.Builtin{
	quoter("quote_ident", ident.Quote),
	quoter("quote_literal", quoteLiteral),
	functions.Rowwise("quote_nullable", functions.Args(types.Text), types.Text, quoteNullable).AcceptsNull(),
	viaText("quote_literal"),
	viaText("quote_nullable").AcceptsNull(),
	functions.Strict2("parse_ident", types.Text, types.Bool, types.Text.ArrayOf(), parseIdent).Named("str", "strict").Default("true"),
}

// quoter checks the size of its result afterwards, as quoting at most doubles a text.
func quoter(name string, quote func(string) string) functions.Builtin {
	return functions.Strict1(name, types.Text, types.Text, func(s string) (string, error) {
		s = quote(s)
		return s, types.CheckSize(len(s))
	})
}

// viaText returns the overload that casts any value to text and calls the function on that.
func viaText(name string) functions.Builtin {
	b := functions.Declare(expr.Scalar, name, functions.Args(types.AnyElement), types.Text).Stable()
	b.Via = types.Text.Type
	return b
}

func quoteLiteral(s string) string {
	return raw.String(appendLiteral(make([]byte, 0, len(s)+len("E''")), s))
}

func appendLiteral(dst []byte, s string) []byte {
	if strings.Contains(s, `\`) {
		dst, s = append(dst, 'E'), strings.ReplaceAll(s, `\`, `\\`)
	}
	return append(append(append(dst, '\''), strings.ReplaceAll(s, `'`, `''`)...), '\'')
}

func quoteNullable(r functions.Row) (string, error) {
	if r.IsNull(0) {
		return "NULL", nil
	}
	quoted := quoteLiteral(functions.Arg[string](r, 0))
	return quoted, types.CheckSize(len(quoted))
}

func parseIdent(s string, strict bool) (types.Array, error) {
	const spaces = " \t\n\r\v\f"
	const bytesPerName = 16
	if err := types.CheckSize(bytesPerName * strings.Count(s, ".")); err != nil {
		return types.Array{}, err
	}
	var names []string
	invalid := func(detail string) (types.Array, error) {
		err := pgerr.New(pgerr.InvalidParameterValue, `string is not a valid identifier: "%s"`, s)
		err.Detail = detail
		return types.Array{}, err
	}
	for rest, more := s, true; more; {
		rest = strings.TrimLeft(rest, spaces)
		name, after, fault := cutIdentifier(rest)
		switch {
		case name != "":
		case fault != "":
			return invalid(fault)
		case strings.HasPrefix(rest, "."):
			return invalid(`No valid identifier before ".".`)
		case len(names) > 0:
			return invalid(`No valid identifier after ".".`)
		default:
			return invalid("")
		}
		names = append(names, name)
		if rest, more = strings.CutPrefix(strings.TrimLeft(after, spaces), "."); !more && rest != "" && strict {
			return invalid("")
		}
	}
	return types.NewArray(types.Text.Column(names...)), nil
}

// cutIdentifier returns the name with which s starts, or none and perhaps the reason.
func cutIdentifier(s string) (name, rest, fault string) {
	if strings.HasPrefix(s, `"`) {
		return cutQuoted(s)
	}
	var folded []byte
	for i, c := range []byte(s) {
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		starts := 'a' <= c && c <= 'z' || c == '_' || c >= utf8.RuneSelf
		if !starts && (i == 0 || c != '$' && !ctype.IsDigit(c)) {
			break
		}
		folded = append(folded, c)
	}
	return string(folded), s[len(folded):], ""
}

func cutQuoted(s string) (name, rest, fault string) {
	for rest = s; strings.HasPrefix(rest, `"`); {
		var closed bool
		if _, rest, closed = strings.Cut(rest[1:], `"`); !closed {
			return "", "", "String has unclosed double quotes."
		}
	}
	if name = s[1 : len(s)-len(rest)-1]; name == "" {
		return "", "", "Quoted identifier must not be empty."
	}
	return strings.ReplaceAll(name, `""`, `"`), rest, ""
}
