package text

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/memory"
	"github.com/pgflat/pgflat/internal/types"
)

var editing = slices.Concat(
	pads("lpad", func(s, padding string) string { return padding + s }),
	pads("rpad", func(s, padding string) string { return s + padding }),
	[]functions.Builtin{
		functions.Strict2("repeat", types.Text, types.Int4, types.Text, repeat),
		functions.Strict3("replace", types.Text, types.Text, types.Text, types.Text, replace),
		functions.Pure1("reverse", types.Text, types.Text, reverse),
		functions.Stateful("translate", functions.Args(types.Text, types.Text, types.Text), types.Text, newTranslate),
	},
)

func pads(name string, attach func(s, padding string) string) []functions.Builtin {
	pad := func(r functions.Row) (string, error) {
		s, width, fill := functions.Arg[string](r, 0), max(functions.Arg[int32](r, 1), 0), functions.ArgOr(r, 2, " ")
		missing := width - length(s)
		if missing <= 0 || fill == "" {
			return left(s, width), nil
		}
		if err := cmp.Or(types.CheckLength(utf8.UTFMax*int(width)), memory.Allot(2*(len(s)+int(missing/length(fill))*len(fill)))); err != nil {
			return "", err
		}
		n := length(fill)
		return attach(s, strings.Repeat(fill, int(missing/n))+left(fill, missing%n)), nil
	}
	return []functions.Builtin{
		functions.Rowwise(name, functions.Args(types.Text, types.Int4), types.Text, pad),
		functions.Rowwise(name, functions.Args(types.Text, types.Int4, types.Text), types.Text, pad),
	}
}

func repeat(s string, n int32) (string, error) {
	count := max(int(n), 0)
	if err := types.AllotSize(len(s) * count); err != nil {
		return "", err
	}
	return strings.Repeat(s, count), nil
}

func replace(s, from, to string) (string, error) {
	if from == "" {
		return s, nil
	}
	// Counting is a pass of its own, so it waits until the worst case is large.
	if growth := len(to) - len(from); len(s)+len(s)*growth >= memory.Large {
		if err := types.AllotSize(len(s) + strings.Count(s, from)*growth); err != nil {
			return "", err
		}
	}
	return strings.ReplaceAll(s, from, to), nil
}

func reverse(s string) string {
	reversed := make([]byte, len(s))
	for i, r := range s {
		utf8.EncodeRune(reversed[len(s)-i-utf8.RuneLen(r):], r)
	}
	return string(reversed)
}

// translation maps characters to their replacements, or to -1 if they are dropped.
type translation struct {
	ascii  [utf8.RuneSelf]rune // 0 if unchanged
	others map[rune]rune
}

func newTranslation(fromTo [2]string) (*translation, error) {
	t, to := &translation{others: map[rune]rune{}}, fromTo[1]
	for _, r := range fromTo[0] {
		replacement, size := utf8.DecodeRuneInString(to)
		if to = to[size:]; size == 0 {
			replacement = -1
		}
		if r < utf8.RuneSelf {
			t.ascii[r] = cmp.Or(t.ascii[r], replacement)
		} else {
			t.others[r] = cmp.Or(t.others[r], replacement)
		}
	}
	return t, nil
}

func (t *translation) apply(r rune) rune {
	if r < utf8.RuneSelf {
		return cmp.Or(t.ascii[r], r)
	}
	return cmp.Or(t.others[r], r)
}

func newTranslate(*functions.Site) func(functions.Row) (string, error) {
	lookUp := functions.Memo(newTranslation)
	return func(r functions.Row) (string, error) {
		s := functions.Arg[string](r, 0)
		t, err := lookUp([2]string{functions.Arg[string](r, 1), functions.Arg[string](r, 2)})
		if err = cmp.Or(err, types.CheckSize(utf8.UTFMax*len(s))); err != nil {
			return "", err
		}
		return strings.Map(t.apply, s), nil
	}
}
