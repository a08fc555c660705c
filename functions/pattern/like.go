package pattern

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/ctype"
	"github.com/pgflat/pgflat/internal/like"
	"github.com/pgflat/pgflat/internal/raw"
	"github.com/pgflat/pgflat/internal/types"
)

var likeFunctions = slices.Concat(
	operators("~~", "like", "nlike", likeBy(like.Characters)),
	operators("~~*", "iclike", "icnlike", compileILike),
	[]functions.Builtin{
		test("bytealike", types.Bytea, types.Bytea, false, likeBy(like.Bytes)).Operator("~~"),
		test("byteanlike", types.Bytea, types.Bytea, true, likeBy(like.Bytes)).Operator("!~~"),
		test("like", types.Text, types.Text, false, likeBy(like.Characters)),
		test("notlike", types.Text, types.Text, true, likeBy(like.Characters)),
		rewriting("like_escape", functions.Args(types.Text, types.Text), func(pattern, escape string) (string, error) {
			return escapeWithBackslash(pattern, escape, utf8.RuneCountInString(escape))
		}),
		rewriting("like_escape", functions.Args(types.Bytea, types.Bytea), func(pattern, escape string) (string, error) {
			return escapeWithBackslash(pattern, escape, len(escape))
		}),
	},
)

func likeBy(unit like.Unit) compiler {
	return func(site *functions.Site) func(string) (matcher, error) {
		compiled := like.New(unit, site.Interrupted)
		return func(pattern string) (matcher, error) { return compiled, compiled.Set(pattern) }
	}
}

func compileILike(site *functions.Site) func(string) (matcher, error) {
	compiled := &caseless{pattern: like.New(like.Characters, site.Interrupted)}
	var source []byte // to which the pattern refers until it is set again
	return func(pattern string) (matcher, error) {
		source = ctype.AppendLower(source[:0], pattern)
		return compiled, compiled.pattern.Set(raw.String(source))
	}
}

// caseless matches a pattern in lower case with the lower case of a text.
type caseless struct {
	pattern *like.Pattern
	lowered []byte
}

func (c *caseless) Match(text string) (bool, error) {
	c.lowered = ctype.AppendLower(c.lowered[:0], text)
	return c.pattern.Match(raw.String(c.lowered))
}

// escapeWithBackslash rewrites a pattern that has another escape, of the given length, or none.
func escapeWithBackslash(pattern, escape string, length int) (string, error) {
	switch {
	case length > 1:
		return "", invalidEscape()
	case length == 0:
		return strings.ReplaceAll(pattern, `\`, `\\`), nil
	case escape == `\`:
		return pattern, nil
	}
	var out strings.Builder
	for escaped := false; pattern != ""; {
		if rest, ok := strings.CutPrefix(pattern, escape); ok && !escaped {
			out.WriteByte('\\')
			pattern, escaped = rest, true
			continue
		}
		if pattern[0] == '\\' && !escaped {
			out.WriteByte('\\')
		}
		out.WriteByte(pattern[0])
		pattern, escaped = pattern[1:], false
	}
	return out.String(), nil
}
