package pattern

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/types"
)

var replacementParameter = parameter{name: "replacement", of: types.Text.Type}

var replaceFunctions = slices.Concat(
	scalar(signature{
		name: "regexp_replace", global: true, required: 1, parameters: []parameter{replacementParameter, flagsParameter},
		digitHint: "If you meant to use regexp_replace() with a start parameter, cast the fourth argument to integer explicitly.",
	}, types.Text, replace),
	scalar(signature{
		name: "regexp_replace", global: true, required: 2,
		parameters: []parameter{replacementParameter, startParameter, {"N", types.Int4.Type, 0, math.MaxInt32}, flagsParameter},
	}, types.Text, replace),
)

// replace replaces the Nth match, or every one if N is 0. The flag g only changes N's default.
func replace(c call) (string, error) {
	replacement, nth := functions.Arg[string](c.Row, 2), int32(1)
	if c.global {
		nth = 0
	}
	nth = functions.ArgOr(c.Row, 4, nth)
	var out strings.Builder
	var tooLarge error
	rest, seen := 0, int32(0)
	err := c.each(strings.Contains(replacement, `\`), func(offsets []int) bool {
		if seen++; seen < nth {
			return true
		}
		if out.Cap() == 0 {
			out.Grow(len(c.text) + len(replacement))
		}
		out.WriteString(c.text[rest:offsets[0]])
		rest, tooLarge = offsets[1], c.expand(&out, replacement, offsets)
		return nth == 0 && tooLarge == nil
	})
	if err = cmp.Or(err, tooLarge, types.CheckSize(out.Len()+len(c.text)-rest)); err != nil || out.Len() == 0 {
		return c.text[rest:], err
	}
	out.WriteString(c.text[rest:])
	return out.String(), nil
}

// expand writes a replacement, in which \1 to \9 are groups, \& is the match and \\ a backslash.
func (c *call) expand(out *strings.Builder, replacement string, offsets []int) error {
	for replacement != "" {
		piece, group := replacement[:1], -1
		switch plain := strings.IndexByte(replacement, '\\'); {
		case plain < 0 || len(replacement) == 1:
			piece, replacement = replacement, ""
		case plain > 0:
			piece, replacement = replacement[:plain], replacement[plain:]
		case replacement[1] == '&':
			group, replacement = 0, replacement[2:]
		case '1' <= replacement[1] && replacement[1] <= '9':
			piece, group, replacement = "", int(replacement[1]-'0'), replacement[2:]
		default:
			replacement = strings.TrimPrefix(replacement[1:], `\`)
		}
		if group >= 0 && group <= c.re.Groups() && offsets[2*group] >= 0 {
			piece = c.text[offsets[2*group]:offsets[2*group+1]]
		}
		if err := types.CheckSize(out.Len() + len(piece)); err != nil {
			return err
		}
		out.WriteString(piece)
	}
	return nil
}
