package text

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

var unicodeFunctions = []functions.Builtin{
	functions.Pure1("ascii", types.Text, types.Int4, firstCodePoint),
	functions.Strict1("chr", types.Int4, types.Text, chr),
	functions.Strict1("unistr", types.Text, types.Text, unistr),
	functions.Strict2("normalize", types.Text, types.Text, types.Text, normalize).Default("NFC"),
	functions.Strict2("is_normalized", types.Text, types.Text, types.Bool, isNormalized).Default("NFC"),
	functions.Pure1("unicode_assigned", types.Text, types.Bool, func(s string) bool {
		return !strings.ContainsFunc(s, func(r rune) bool { return unicode.Is(unicode.Cn, r) })
	}),
	functions.Rowwise("unicode_version", nil, types.Text, func(functions.Row) (string, error) {
		return unicode.Version[:strings.LastIndexByte(unicode.Version, '.')], nil
	}),
	functions.Strict1("to_ascii", types.Text, types.Text, func(string) (string, error) {
		return "", pgerr.New(pgerr.FeatureNotSupported, "encoding conversion from UTF8 to ASCII not supported")
	}),
}

func firstCodePoint(s string) int32 {
	for _, r := range s {
		return r
	}
	return 0
}

func chr(code int32) (string, error) {
	switch {
	case code < 0:
		return "", pgerr.New(pgerr.InvalidParameterValue, "character number must be positive")
	case code == 0:
		return "", pgerr.New(pgerr.ProgramLimitExceeded, "null character not permitted")
	case code > unicode.MaxRune:
		return "", pgerr.New(pgerr.ProgramLimitExceeded, "requested character too large for encoding: %d", code)
	case !utf8.ValidRune(code):
		return "", pgerr.New(pgerr.ProgramLimitExceeded, "requested character not valid for encoding: %d", code)
	}
	return string(code), nil
}

func unistr(s string) (string, error) {
	var out strings.Builder
	for {
		literal, rest, found := strings.Cut(s, `\`)
		if out.WriteString(literal); !found {
			return out.String(), nil
		}
		r, rest, err := cutEscape(rest)
		if err == nil && utf16.IsSurrogate(r) {
			r, rest, err = completePair(r, rest)
		}
		if err != nil {
			return "", err
		}
		out.WriteRune(r)
		s = rest
	}
}

// cutEscape reads what follows a backslash.
func cutEscape(s string) (r rune, rest string, err error) {
	width := 4
	switch left(s, 1) {
	case `\`:
		return '\\', s[1:], nil
	case "u":
		s = s[1:]
	case "+":
		s, width = s[1:], 6
	case "U":
		s, width = s[1:], 8
	}
	code, err := strconv.ParseUint(s[:min(width, len(s))], 16, 32)
	switch {
	case err != nil || len(s) < width:
		return 0, "", pgerr.New(pgerr.SyntaxError, "invalid Unicode escape").
			WithHint(`Unicode escapes must be \XXXX, \+XXXXXX, \uXXXX, or \UXXXXXXXX.`)
	case code == 0 || code > unicode.MaxRune:
		return 0, "", pgerr.New(pgerr.InvalidParameterValue, "invalid Unicode code point: %04X", code)
	}
	return rune(code), s[width:], nil
}

func completePair(high rune, s string) (r rune, rest string, err error) {
	const firstLowSurrogate = 0xdc00
	var low rune
	if escape, ok := strings.CutPrefix(s, `\`); ok && high < firstLowSurrogate {
		low, rest, err = cutEscape(escape)
	}
	if r = utf16.DecodeRune(high, low); err == nil && r == utf8.RuneError {
		err = pgerr.New(pgerr.SyntaxError, "invalid Unicode surrogate pair")
	}
	return r, rest, err
}

var normalForms = map[string]norm.Form{"NFC": norm.NFC, "NFD": norm.NFD, "NFKC": norm.NFKC, "NFKD": norm.NFKD}

func normalize(s, formName string) (string, error) {
	// joiner is what norm inserts into a run of more than 30 combining marks, and PostgreSQL does not.
	const joiner = norm.GraphemeJoiner
	form, ok := normalForms[strings.ToUpper(formName)]
	if !ok {
		return "", pgerr.New(pgerr.InvalidParameterValue, "invalid normalization form: %s", formName)
	}
	const maxGrowth = 11 // in bytes, of U+FDFA in the compatibility forms
	if err := types.CheckSize(maxGrowth * len(s)); err != nil {
		return "", err
	}
	normal := form.String(s)
	if strings.Count(normal, joiner) != strings.Count(s, joiner) {
		return "", pgerr.Unsupported("normalizing more than 30 consecutive combining characters")
	}
	return normal, nil
}

func isNormalized(s, formName string) (bool, error) {
	normal, err := normalize(s, formName)
	return normal == s, err
}
