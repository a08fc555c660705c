// Package pattern holds LIKE, SIMILAR TO and the functions and operators on regular expressions.
//
// Invariants:
//   - Each site compiles a pattern once for a run of rows, and remembers the regular expressions of earlier ones.
package pattern

import (
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// Functions is the family's table.
var Functions = slices.Concat(likeFunctions, similarFunctions, regexOperators, regexFunctions, replaceFunctions, splitFunctions, startFunctions)

// matcher is a compiled pattern.
type matcher interface {
	Match(text string) (bool, error)
}

// compiler makes the function with which one site compiles its patterns. Each matcher lasts until the next.
type compiler func(*functions.Site) func(pattern string) (matcher, error)

// test returns a function that reports whether a value matches a pattern or, if negated, does not.
func test(name string, subject, pattern types.Of[string], negated bool, newCompile compiler) functions.Builtin {
	return functions.Vectorized(name, functions.Args(subject, pattern), types.Bool, func(site *functions.Site) functions.Kernel {
		compile := newCompile(site)
		var current matcher
		var source string
		return func(args []*types.Column, rows types.Selection, out *types.Column) (err error) {
			texts, patterns, results := types.Values[string](args[0]), types.Values[string](args[1]), types.Values[bool](out)
			for _, i := range rows {
				if current == nil || patterns[i] != source {
					compiled, err := compile(patterns[i])
					if err != nil {
						current = nil
						return err
					}
					current, source = compiled, patterns[i]
				}
				if results[i], err = current.Match(texts[i]); err != nil {
					return err
				}
				results[i] = results[i] != negated
			}
			return nil
		}
	})
}

// operators returns an operator and its negation for each character type, whose name starts the
// function's.
func operators(symbol, suffix, negatedSuffix string, newCompile compiler) (rows []functions.Builtin) {
	for _, t := range []types.Of[string]{types.Text, types.Bpchar, types.Name} {
		rows = append(rows,
			test(t.Name+suffix, t, types.Text, false, newCompile).Operator(symbol),
			test(t.Name+negatedSuffix, t, types.Text, true, newCompile).Operator("!"+symbol))
	}
	return rows
}

// sized is a compiled pattern, which may grow as it is used.
type sized interface{ Size() int }

// remembering keeps the results of compile, for patterns that come from a table.
func remembering[K comparable, V sized](compile func(K) (V, error)) func(K) (V, error) {
	const capacity, maxBytes = 1 << 10, 32 << 20
	type entry struct {
		value V
		bytes int // when it was last put aside
	}
	known, bytes := map[K]*entry{}, 0
	var last *entry
	return functions.Memo(func(key K) (V, error) {
		if last != nil {
			size := last.value.Size()
			bytes, last.bytes = bytes+size-last.bytes, size
		}
		if last = known[key]; bytes > maxBytes || last == nil && len(known) == capacity {
			clear(known)
			last, bytes = nil, 0
		}
		if last == nil {
			v, err := compile(key)
			if err != nil {
				return v, err
			}
			last = &entry{value: v}
			known[key] = last
		}
		return last.value, nil
	})
}

func invalidEscape() error {
	return pgerr.New(pgerr.InvalidEscapeSequence, "invalid escape string").WithHint("Escape string must be empty or one character.")
}

// rewriting returns a function of a pattern and an escape character, by default the backslash.
func rewriting(name string, args []*types.Type, rewrite func(pattern, escape string) (string, error)) functions.Builtin {
	return functions.Rowwise(name, args, types.Of[string]{Type: args[0]}, func(r functions.Row) (string, error) {
		pattern := functions.Arg[string](r, 0)
		if err := types.CheckSize(3 * len(pattern)); err != nil {
			return "", err
		}
		return rewrite(pattern, functions.ArgOr(r, 1, `\`))
	})
}
