package text

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/ctype"
	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/raw"
	"github.com/pgflat/pgflat/internal/types"
)

var formatting = slices.Concat(inBase("to_bin", 2), inBase("to_oct", 8), inBase("to_hex", 16), []functions.Builtin{
	building("format", functions.Args(types.Text), appendFormatted),
	building("format", functions.Args(types.Text, types.Any), appendFormatted).Variadic(),
})

// inBase returns the functions that write an integer's two's complement.
func inBase(name string, base int) []functions.Builtin {
	return []functions.Builtin{
		functions.Pure1(name, types.Int4, types.Text, func(n int32) string { return strconv.FormatUint(uint64(uint32(n)), base) }),
		functions.Pure1(name, types.Int8, types.Text, func(n int64) string { return strconv.FormatUint(uint64(n), base) }),
	}
}

// specifier is %[position$][-][width]verb. Positions count from 1; 0 is the next argument.
type specifier struct {
	position      int
	leftAligned   bool
	width         int
	hasWidthArg   bool
	widthPosition int
	verb          rune
}

// formatter is the state of one call of format.
type formatter struct {
	functions.Row
	rest string // of the format string
	last int    // the position of the argument last used
}

func appendFormatted(dst []byte, r functions.Row) (_ []byte, err error) {
	if r.IsNull(0) {
		return dst, functions.ErrNull
	}
	f := formatter{Row: r, rest: functions.Arg[string](r, 0)}
	for err == nil {
		literal, rest, found := strings.Cut(f.rest, "%")
		if dst, f.rest = append(dst, literal...), rest; !found {
			return dst, types.CheckSize(len(dst))
		}
		if f.take('%') {
			dst = append(dst, '%')
			continue
		}
		var spec specifier
		if spec, err = f.parseSpecifier(); err == nil {
			dst, err = f.appendValue(dst, spec)
		}
	}
	return nil, err
}

func (f *formatter) take(token byte) (ok bool) {
	if ok = f.rest != "" && f.rest[0] == token; ok {
		f.rest = f.rest[1:]
	}
	return ok
}

func numberOutOfRange() error {
	return pgerr.New(pgerr.NumericValueOutOfRange, "number is out of range")
}

func badSpecifier(format string, args ...any) error {
	return pgerr.New(pgerr.InvalidParameterValue, format, args...).WithHint(`For a single "%%" use "%%%%".`)
}

// parseNumber returns -1 if there are no digits. A verb must still follow.
func (f *formatter) parseNumber() (int, error) {
	n := -1
	for ; f.rest != "" && ctype.IsDigit(f.rest[0]); f.rest = f.rest[1:] {
		if n = 10*max(n, 0) + int(f.rest[0]-'0'); n > math.MaxInt32 {
			return 0, numberOutOfRange()
		}
	}
	if f.rest == "" {
		return 0, badSpecifier("unterminated format() type specifier")
	}
	return n, nil
}

// parsePosition reads a number, which is a position if a dollar sign follows it.
func (f *formatter) parsePosition() (n int, isPosition bool, err error) {
	n, err = f.parseNumber()
	if isPosition = err == nil && n >= 0 && f.take('$'); isPosition && n == 0 {
		err = pgerr.New(pgerr.InvalidParameterValue, "format specifies argument 0, but arguments are numbered from 1")
	}
	return n, isPosition, err
}

func (f *formatter) parseSpecifier() (spec specifier, err error) {
	n, isPosition, err := f.parsePosition()
	if isPosition {
		spec.position = n
	} else {
		spec.width = max(n, 0)
	}
	if err == nil && (isPosition || n < 0) {
		err = f.parseWidth(&spec)
	}
	if err != nil {
		return spec, err
	}
	if f.rest == "" {
		return spec, badSpecifier("unterminated format() type specifier")
	}
	if spec.verb, _ = utf8.DecodeRuneInString(f.rest); !f.take('s') && !f.take('I') && !f.take('L') {
		return spec, badSpecifier(`unrecognized format() type specifier "%c"`, spec.verb)
	}
	return spec, nil
}

func (f *formatter) parseWidth(spec *specifier) error {
	for f.take('-') {
		spec.leftAligned = true
	}
	if spec.hasWidthArg = f.take('*'); !spec.hasWidthArg {
		n, err := f.parseNumber()
		spec.width = max(n, 0)
		return err
	}
	n, isPosition, err := f.parsePosition()
	if err == nil && n >= 0 && !isPosition {
		return pgerr.New(pgerr.InvalidParameterValue, `width argument position must be ended by "$"`)
	}
	spec.widthPosition = max(n, 0)
	return err
}

// appendArgument appends the text of the value at a position, and reports false for NULL.
func (f *formatter) appendArgument(dst []byte, position int) (_ []byte, notNull bool, err error) {
	if f.last = cmp.Or(position, f.last+1); f.last >= len(f.Columns) {
		return dst, false, pgerr.New(pgerr.InvalidParameterValue, "too few arguments for format()")
	}
	if f.IsNull(f.last) {
		return dst, false, nil
	}
	return f.Columns[f.last].FormatText(f.Context, dst, f.Index), true, nil
}

// takeWidth reads the width from an argument, in which a minus sign aligns to the left.
func (f *formatter) takeWidth(spec *specifier) error {
	digits, notNull, err := f.appendArgument(nil, spec.widthPosition)
	if !notNull {
		return err
	}
	width, err := types.Int4.Def().ParseText(f.Context, digits)
	if width == math.MinInt32 {
		return numberOutOfRange()
	}
	spec.width, spec.leftAligned = int(max(width, -width)), spec.leftAligned || width < 0
	return err
}

func (f *formatter) appendValue(dst []byte, spec specifier) ([]byte, error) {
	if spec.hasWidthArg {
		if err := f.takeWidth(&spec); err != nil {
			return nil, err
		}
	}
	start := len(dst)
	dst, notNull, err := f.appendArgument(dst, spec.position)
	switch {
	case err != nil:
		return nil, err
	case spec.verb == 'I' && notNull:
		dst = append(dst[:start], ident.Quote(string(dst[start:]))...)
	case spec.verb == 'I':
		return nil, pgerr.New(pgerr.NullValueNotAllowed, "null values cannot be formatted as an SQL identifier")
	case spec.verb == 'L' && notNull:
		end := len(dst)
		dst = slices.Delete(appendLiteral(dst, raw.String(dst[start:])), start, end)
	case spec.verb == 'L':
		dst = append(dst, "NULL"...)
	}
	if spec.width == 0 {
		return dst, types.CheckSize(len(dst))
	}
	missing := max(spec.width-utf8.RuneCount(dst[start:]), 0)
	if err := types.CheckSize(len(dst) + missing); err != nil {
		return nil, err
	}
	if spec.leftAligned {
		start = len(dst)
	}
	return slices.Insert(dst, start, bytes.Repeat([]byte{' '}, missing)...), nil
}
