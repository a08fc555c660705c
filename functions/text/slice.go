package text

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/internal/substring"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

var characters = substring.Of[string]{
	Type: types.Text, Length: utf8.RuneCountInString, Concat: substring.Join,
	Slice: func(s string, skip, count int) string {
		s = s[types.CharOffset(s, skip):]
		return s[:types.CharOffset(s, count)]
	},
}

var slicing = slices.Concat(
	characters.Substring("substring"), characters.Substring("substr"), characters.Overlay(),
	trims("btrim", strings.Trim, strings.TrimFunc), trims("ltrim", strings.TrimLeft, strings.TrimLeftFunc),
	trims("rtrim", strings.TrimRight, strings.TrimRightFunc),
	[]functions.Builtin{
		functions.Pure2("left", types.Text, types.Int4, types.Text, left),
		functions.Pure2("right", types.Text, types.Int4, types.Text, right),
		functions.Strict3("split_part", types.Text, types.Text, types.Int4, types.Text, splitPart),
	},
)

func trims(name string, trim func(s, characters string) string, trimWhile func(string, func(rune) bool) string) []functions.Builtin {
	trimAny := func(s, characters string) string {
		const fewBytes = 256 // are searched sooner than they are hashed
		if len(characters) <= fewBytes {
			return trim(s, characters)
		}
		set := map[rune]bool{}
		for _, c := range characters {
			set[c] = true
		}
		return trimWhile(s, func(c rune) bool { return set[c] })
	}
	return []functions.Builtin{
		functions.Pure1(name, types.Text, types.Text, func(s string) string { return trim(s, " ") }),
		functions.Pure2(name, types.Text, types.Text, types.Text, trimAny),
	}
}

// offsetFromEnd returns where the last n characters start.
func offsetFromEnd(s string, n int) int {
	offset := len(s)
	for n > 0 && offset > 0 {
		if offset--; utf8.RuneStart(s[offset]) {
			n--
		}
	}
	return offset
}

func left(s string, n int32) string {
	if n < 0 {
		return s[:offsetFromEnd(s, -int(n))]
	}
	return s[:types.CharOffset(s, int(n))]
}

func right(s string, n int32) string {
	if n < 0 {
		return s[types.CharOffset(s, -int(n)):]
	}
	return s[offsetFromEnd(s, int(n)):]
}

func splitPart(s, delimiter string, n int32) (string, error) {
	switch {
	case n == 0:
		return "", pgerr.New(pgerr.InvalidParameterValue, "field position must not be zero")
	case delimiter == "" && (n == 1 || n == -1):
		return s, nil
	case delimiter == "":
		return "", nil
	case n < 0:
		n += int32(strings.Count(s, delimiter)) + 2
	}
	for field := range strings.SplitSeq(s, delimiter) {
		if n--; n == 0 {
			return field, nil
		}
	}
	return "", nil
}
