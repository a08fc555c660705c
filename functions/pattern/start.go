package pattern

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/like"
	"github.com/pgflat/pgflat/internal/regex"
	"github.com/pgflat/pgflat/internal/types"
)

// With these the planner looks for matches in a range of an index, or of sorted rows.
var startFunctions = []functions.Builtin{
	start("starts_with", func(pattern string) string { return pattern }),
	start("textlike", like.Start),
	start("bpcharlike", func(pattern string) string { return strings.TrimRight(like.Start(pattern), " ") }),
	start("texticlike", func(pattern string) string { return caselessStart(like.Start(pattern)) }),
	start("textregexeq", regex.Start),
}

// StartOf names the function, if there is one, that makes of a test's pattern the text with which all its matches start.
func StartOf(test string) string { return "pgflat_start_of_" + test }

func start(test string, of func(pattern string) string) functions.Builtin {
	return functions.Pure1(StartOf(test), types.Text, types.Text, of)
}

// caselessStart ends before the first character that may have another case.
func caselessStart(s string) string {
	return s[:strings.IndexFunc(s+"a", func(r rune) bool { return r >= utf8.RuneSelf || unicode.IsLetter(r) })]
}
