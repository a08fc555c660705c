package pattern

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/regex"
	"github.com/pgflat/pgflat/internal/types"
)

var regexOperators = slices.Concat(
	operators("~", "regexeq", "regexne", regexWith(regex.Options{})),
	operators("~*", "icregexeq", "icregexne", regexWith(regex.Options{IgnoreCase: true})),
)

var regexFunctions = slices.Concat(
	scalar(signature{name: "substring"}, types.Text, firstGroup),
	scalar(signature{name: "regexp_like", parameters: []parameter{flagsParameter}}, types.Bool,
		func(c call) (bool, error) { return c.re.Match(c.text) }),
	scalar(signature{name: "regexp_count", parameters: []parameter{startParameter, flagsParameter}}, types.Int4, count),
	scalar(signature{name: "regexp_instr", parameters: []parameter{
		startParameter, nthParameter, {"endoption", types.Int4.Type, 0, 1}, flagsParameter, subexprParameter,
	}}, types.Int4, instr),
	scalar(signature{name: "regexp_substr", parameters: []parameter{
		startParameter, nthParameter, flagsParameter, subexprParameter,
	}}, types.Text, substr),
	scalar(signature{
		name: "regexp_match", parameters: []parameter{flagsParameter}, globalHint: "Use the regexp_matches function instead.",
	}, types.Text.ArrayOf(), match),
	set(signature{name: "regexp_matches", parameters: []parameter{flagsParameter}, global: true}, types.Text.Array, matches),
)

func regexWith(options regex.Options) compiler {
	return func(site *functions.Site) func(string) (matcher, error) {
		compile := remembering(func(pattern string) (*regex.Regexp, error) { return regex.Compile(pattern, options, site.Interrupted) })
		return func(pattern string) (matcher, error) { return compile(pattern) }
	}
}

func count(c call) (n int32, err error) {
	err = c.each(false, func([]int) bool { n++; return true })
	return n, err
}

func instr(c call) (int32, error) {
	offset, end, err := c.find(functions.ArgOr[int32](c.Row, 3, 1), int(functions.ArgOr[int32](c.Row, 6, 0)))
	if offset < 0 {
		return 0, err
	}
	if functions.ArgOr[int32](c.Row, 4, 0) == 1 {
		offset = end
	}
	return int32(utf8.RuneCountInString(c.text[:offset])) + 1, err
}

func substr(c call) (string, error) {
	return c.extract(functions.ArgOr[int32](c.Row, 3, 1), int(functions.ArgOr[int32](c.Row, 5, 0)))
}

func firstGroup(c call) (string, error) { return c.extract(1, 1) }

func (c *call) extract(nth int32, group int) (string, error) {
	start, end, err := c.find(nth, group)
	if start < 0 {
		return "", cmp.Or(err, functions.ErrNull)
	}
	return c.text[start:end], err
}

func match(c call) (groups types.Array, err error) {
	err = c.each(true, func(offsets []int) bool { groups = c.groups(offsets); return false })
	if err == nil && groups.Len() == 0 {
		err = functions.ErrNull
	}
	return groups, err
}

func matches(c call, out *types.Column) error {
	held := holder{env: c.Env}
	defer held.release()
	err := c.each(true, func(offsets []int) bool {
		types.Append(out, c.groups(offsets))
		return held.add(arrayBytes+len(offsets)/2*stringBytes) && c.global
	})
	return cmp.Or(err, held.err)
}

// groups returns the text of each group, or of the whole match if there are none.
func (c *call) groups(offsets []int) types.Array {
	if len(offsets) > 2 {
		offsets = offsets[2:]
	}
	elements := types.Text.NewColumn(len(offsets) / 2)
	for span := range slices.Chunk(offsets, 2) {
		if span[0] < 0 {
			elements.AppendNull()
		} else {
			types.Append(elements, c.text[span[0]:span[1]])
		}
	}
	return types.NewArray(elements)
}

// What a piece of the text, and an array apart from its pieces, take in memory.
const stringBytes, arrayBytes = 16, 128

// holder counts a result that may be many times the size of its text against the statement's
// memory, for as long as it is being built.
type holder struct {
	env   *functions.Env
	bytes int
	err   error
}

func (h *holder) add(bytes int) bool {
	h.bytes += bytes
	h.err = cmp.Or(h.env.Reserve(bytes), types.CheckSize(h.bytes))
	return h.err == nil
}

func (h *holder) release() { h.env.Release(h.bytes) }
