package pattern

import (
	"math"
	"strings"
	"unicode/utf8"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/ctype"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/regex"
	"github.com/pgflat/pgflat/internal/types"
)

// signature describes the overloads of a function on a regular expression. They take a string, a
// pattern and then some leading part of the parameters.
type signature struct {
	name       string
	parameters []parameter
	required   int    // how many of the parameters every overload has
	global     bool   // the flag g is allowed
	globalHint string // what to do instead, if it is not
	digitHint  string // what flags that start with a digit may have been meant as
}

// parameter is an argument after the pattern. An integer must lie between min and max.
type parameter struct {
	name     string
	of       *types.Type
	min, max int32
}

var (
	flagsParameter   = parameter{name: "flags", of: types.Text.Type}
	startParameter   = parameter{"start", types.Int4.Type, 1, math.MaxInt32}
	nthParameter     = parameter{"N", types.Int4.Type, 1, math.MaxInt32}
	subexprParameter = parameter{"subexpr", types.Int4.Type, 0, math.MaxInt32}
)

// firstParameter is the position among the arguments of what follows the string and the pattern.
const firstParameter = 2

// call is one row's arguments, checked, with the pattern compiled.
type call struct {
	functions.Row
	re     *regex.Regexp
	text   string
	from   int // the offset that the start parameter gives; past the end if there is no such character
	global bool
}

// overloads returns the rows that newRow makes from each list of argument types.
func (s signature) overloads(newRow func(args []*types.Type) functions.Builtin) (rows []functions.Builtin) {
	for n := s.required; n <= len(s.parameters); n++ {
		args, names := functions.Args(types.Text, types.Text), []string{"string", "pattern"}
		for _, p := range s.parameters[:n] {
			args, names = append(args, p.of), append(names, p.name)
		}
		rows = append(rows, newRow(args).Named(names...))
	}
	return rows
}

func scalar[R any](s signature, result types.Of[R], f func(call) (R, error)) []functions.Builtin {
	return s.overloads(func(args []*types.Type) functions.Builtin {
		return functions.Stateful(s.name, args, result, func(site *functions.Site) func(functions.Row) (R, error) {
			prepare := s.preparer(site)
			return func(r functions.Row) (none R, err error) {
				c, err := prepare(r)
				if err != nil {
					return none, err
				}
				return f(c)
			}
		})
	})
}

// set returns set-returning functions whose rows fill appends at once.
func set(s signature, result types.Ref, fill func(c call, out *types.Column) error) []functions.Builtin {
	return s.overloads(func(args []*types.Type) functions.Builtin {
		b := functions.Declare(expr.SetReturning, s.name, args, result)
		b.NewGenerator = func(site *functions.Site) functions.Generator {
			prepare := s.preparer(site)
			return func(r functions.Row) (functions.Stream, error) {
				c, err := prepare(r)
				return func(out []*types.Column) (bool, error) { return true, fill(c, out[0]) }, err
			}
		}
		return b
	})
}

func (c call) Size() int { return c.re.Size() }

// preparer returns the function with which a site turns its rows into calls.
func (s signature) preparer(site *functions.Site) func(functions.Row) (call, error) {
	given := s.parameters[:len(site.Args)-firstParameter]
	compile := remembering(func(patternAndFlags [2]string) (call, error) {
		return s.compile(site, patternAndFlags[0], patternAndFlags[1])
	})
	return func(r functions.Row) (call, error) {
		text, flags, from := functions.Arg[string](r, 0), "", 0
		for i := range given {
			p := &given[i]
			if p.name == flagsParameter.name {
				flags = functions.Arg[string](r, firstParameter+i)
			} else if p.max > 0 {
				n := functions.Arg[int32](r, firstParameter+i)
				if n < p.min || n > p.max {
					return call{}, pgerr.New(pgerr.InvalidParameterValue, `invalid value for parameter "%s": %d`, strings.ToLower(p.name), n)
				}
				if p.name == startParameter.name {
					from = startOffset(text, int(n))
				}
			}
		}
		c, err := compile([2]string{functions.Arg[string](r, 1), flags})
		c.Row, c.text, c.from = r, text, from
		return c, err
	}
}

func startOffset(text string, start int) int {
	offset := types.CharOffset(text, start-1)
	if offset == len(text) && start-1 > utf8.RuneCountInString(text) {
		return offset + 1
	}
	return offset
}

func (s signature) compile(site *functions.Site, pattern, flags string) (c call, err error) {
	var options regex.Options
	for _, letter := range flags {
		switch {
		case letter == 'g':
			c.global = true
		case letter == 'e':
			// As a flag, unlike within the pattern, PostgreSQL takes e to mean the basic syntax.
			options.Syntax = regex.Basic
		case !options.Set(letter):
			refusal := pgerr.New(pgerr.InvalidParameterValue, `invalid regular expression option: "%c"`, letter)
			if ctype.IsDigit(flags[0]) {
				refusal.Hint = s.digitHint
			}
			return c, refusal
		}
	}
	if c.global && !s.global {
		refusal := pgerr.New(pgerr.InvalidParameterValue, `%s() does not support the "global" option`, s.name)
		refusal.Hint = s.globalHint
		return c, refusal
	}
	c.re, err = regex.Compile(pattern, options, site.Interrupted)
	return c, err
}

// each visits the matches from the call's start.
func (c *call) each(withGroups bool, visit func(offsets []int) bool) error {
	return c.re.Each(c.text, c.from, withGroups, visit)
}

// find returns where a group of the nth match lies, or -1. Group 0 is the whole match, and so is
// group 1 of a pattern without groups.
func (c *call) find(nth int32, group int) (start, end int, err error) {
	start = -1
	if group > max(c.re.Groups(), 1) {
		return start, end, nil
	}
	group = min(group, c.re.Groups())
	err = c.each(group > 0, func(offsets []int) bool {
		if nth--; nth == 0 {
			start, end = offsets[2*group], offsets[2*group+1]
		}
		return nth > 0
	})
	return start, end, err
}
