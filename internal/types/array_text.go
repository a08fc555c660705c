package types

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pgflat/pgflat/internal/branchless"
	"github.com/pgflat/pgflat/internal/ctype"
	"github.com/pgflat/pgflat/internal/pgerr"
)

func appendArrayText(ctx *Context, dst []byte, a Array) []byte {
	if a.Len() == 0 {
		return append(dst, "{}"...)
	}
	if a.shape != nil && slices.ContainsFunc(*a.shape, func(d Dimension) bool { return d.Lower != 1 }) {
		dst = append(a.AppendBounds(dst), '=')
	}
	return appendSubarray(ctx, dst, a, a.Dims(), 0)
}

// AppendBounds appends the range of subscripts in each dimension, as in [1:2][0:3].
func (a Array) AppendBounds(dst []byte) []byte {
	for _, d := range a.Dims() {
		dst = fmt.Appendf(dst, "[%d:%d]", d.Lower, d.Upper())
	}
	return dst
}

// appendSubarray prints the index-th subarray of shape dims.
func appendSubarray(ctx *Context, dst []byte, a Array, dims []Dimension, index int) []byte {
	dst = append(dst, '{')
	length := int(dims[0].Length)
	for i := index * length; i < (index+1)*length; i++ {
		switch start := len(dst); {
		case len(dims) > 1:
			dst = appendSubarray(ctx, dst, a, dims[1:], i)
		case a.IsNull(i):
			dst = append(dst, "NULL"...)
		default:
			dst = a.column.FormatText(ctx, dst, int(a.start)+i)
			if text := dst[start:]; isNullWord(text) || needsQuotes(text, specialInArray) {
				dst = quoteTail(dst, start, '\\')
			}
		}
		dst = append(bounded(ctx, dst), ',')
	}
	dst[len(dst)-1] = '}'
	return dst
}

// The places in which a byte has a meaning of its own.
const (
	specialInArray = 1 << iota
	specialInRow
	specialInQuotes
	specialInField // of a row that is being read
	specialInItem  = specialInArray | specialInRow
)

var specialBytes = [256]byte{
	'{': specialInArray, '}': specialInArray, '(': specialInRow,
	')': specialInRow | specialInField, ',': specialInItem | specialInField,
	' ': specialInItem, '\t': specialInItem, '\n': specialInItem, '\v': specialInItem, '\f': specialInItem, '\r': specialInItem,
	'"': specialInItem | specialInQuotes | specialInField, '\\': specialInItem | specialInQuotes | specialInField,
}

// indexSpecial returns the position of the first byte that is special in a place, or the length of text.
func indexSpecial(text []byte, place byte) (i int) {
	for i < len(text) && specialBytes[text[i]]&place == 0 {
		i++
	}
	return i
}

// needsQuotes reports whether text would be misread as an item of an array or a row.
func needsQuotes(text []byte, place byte) bool {
	return len(text) == 0 || indexSpecial(text, place) < len(text)
}

func isNullWord(text []byte) bool {
	return len(text) == len("NULL") && bytes.EqualFold(text, []byte("NULL"))
}

// quoteTail puts dst[start:] in double quotes, with quoteEscape before each quote inside.
func quoteTail(dst []byte, start int, quoteEscape byte) []byte {
	plain := start + indexSpecial(dst[start:], specialInQuotes)
	text := string(dst[plain:])
	dst = slices.Insert(dst[:plain], start, '"')
	for _, b := range []byte(text) {
		switch b {
		case '"':
			dst = append(dst, quoteEscape)
		case '\\':
			dst = append(dst, '\\')
		}
		dst = append(bounded(nil, dst), b)
	}
	return append(dst, '"')
}

type arrayParser struct {
	ctx         *Context
	typmod      Typmod
	text, rest  []byte
	elements    *Column
	values      *Parser
	shared      string               // a short array of text, of which the plain elements are parts
	lengths     [MaxDimensions]int32 // of the subarrays at each depth, once one has closed
	closed      [MaxDimensions]bool
	rank        int // the depth of the elements, once one has been read
	elementText []byte
}

func parseArrayText(run *Parser, ctx *Context, elem *Type, text []byte, typmod Typmod) (Array, error) {
	likely := min(1+bytes.Count(text, []byte(",")), BatchSize)
	if likely > 4 && bytes.IndexByte(text, '"') >= 0 { // within which commas separate nothing
		likely = 4
	}
	var p arrayParser // a literal would be built elsewhere and copied
	p.ctx, p.typmod, p.text, p.rest, p.elements = ctx, typmod, text, text, run.elementsFor(elem, likely)
	p.values, p.shared = run.part(0, 1, elem, likely), sharedText(ctx, elem, text)
	start := p.elements.Len()
	declared, err := p.bounds()
	if err != nil {
		return Array{}, err
	}
	if !p.take('{') {
		return Array{}, p.malformed(`Array value must start with "{" or dimension information.`)
	}
	if err := p.subarray(0); err != nil {
		return Array{}, err
	}
	if len(ctype.TrimASCIISpace(p.rest)) > 0 {
		return Array{}, p.malformed("Junk after closing right brace.")
	}
	a := ArrayIn(p.elements, start, p.elements.Len())
	dims := make([]Dimension, MaxDimensions)[:p.rank]
	for i := range dims {
		dims[i] = Dimension{p.lengths[i], 1}
	}
	if declared != nil {
		if !slices.EqualFunc(declared, dims, func(x, y Dimension) bool { return x.Length == y.Length }) {
			return Array{}, p.malformed("Specified array dimensions do not match array contents.")
		}
		dims = declared
	}
	_, err = CountElements(dims)
	return a.Shaped(dims...), err
}

func (p *arrayParser) malformed(detail string) error {
	return pgerr.New(pgerr.InvalidTextRepresentation, `malformed array literal: "%s"`, string(p.text)).WithDetail("%s", detail)
}

func (p *arrayParser) unexpected() error {
	if len(p.rest) == 0 {
		return p.malformed("Unexpected end of input.")
	}
	return p.malformed(fmt.Sprintf(`Unexpected "%c" character.`, p.rest[0]))
}

func (p *arrayParser) skipSpaces() {
	for len(p.rest) > 0 && p.rest[0] <= ' ' && ctype.IsASCIISpace(p.rest[0]) {
		p.rest = p.rest[1:]
	}
}

// sees skips spaces, and reports whether b is next.
func (p *arrayParser) sees(b byte) bool {
	p.skipSpaces()
	return len(p.rest) > 0 && p.rest[0] == b
}

// take passes b if it sees it.
func (p *arrayParser) take(b byte) bool {
	if !p.sees(b) {
		return false
	}
	p.rest = p.rest[1:]
	return true
}

// bounds reads an optional prefix such as [0:2][3]=.
func (p *arrayParser) bounds() (dims []Dimension, err error) {
	for p.take('[') {
		inside, after, closed := bytes.Cut(p.rest, []byte("]"))
		lowerText, upperText, hasLower := bytes.Cut(inside, []byte(":"))
		if !hasLower {
			lowerText, upperText = []byte("1"), inside
		}
		lower, lowerErr := strconv.ParseInt(string(lowerText), 10, 32)
		upper, upperErr := strconv.ParseInt(string(upperText), 10, 32)
		if !closed || lowerErr != nil || upperErr != nil {
			return nil, p.malformed(`"[" must introduce explicitly-specified array dimensions.`)
		}
		if upper < lower {
			return nil, pgerr.New(pgerr.ArraySubscriptError, "upper bound cannot be less than lower bound")
		}
		dims, p.rest = append(dims, Dimension{int32(min(upper-lower, MaxElements) + 1), int32(lower)}), after
	}
	if dims != nil && !p.take('=') {
		return nil, p.malformed(`Missing "=" after array dimensions.`)
	}
	return dims, nil
}

// subarray reads what follows an opening brace.
func (p *arrayParser) subarray(depth int) error {
	if depth == MaxDimensions {
		return pgerr.New(pgerr.ProgramLimitExceeded, "number of array dimensions exceeds the maximum allowed (%d)", MaxDimensions)
	}
	var length int32
	for ; length > 0 && p.take(',') || length == 0 && !p.sees('}'); length++ {
		if err := p.item(depth + 1); err != nil {
			return err
		}
	}
	if !p.take('}') {
		return p.missingComma()
	}
	if p.closed[depth] && p.lengths[depth] != length {
		return p.ragged()
	}
	p.lengths[depth], p.closed[depth] = length, true
	return nil
}

func (p *arrayParser) missingComma() error {
	if _, err := p.scanElement(); err != nil {
		return err
	}
	return p.malformed("Unexpected array element.")
}

func (p *arrayParser) ragged() error {
	return p.malformed("Multidimensional arrays must have sub-arrays with matching dimensions.")
}

func (p *arrayParser) item(depth int) (err error) {
	if p.take('{') {
		if p.rank != 0 && depth >= p.rank {
			return p.ragged()
		}
		return p.subarray(depth)
	}
	if p.rank != 0 && depth != p.rank || depth < MaxDimensions && p.closed[depth] {
		return p.ragged()
	}
	p.rank = depth
	text, literal := p.takePlainElement()
	plain := text != nil
	if !plain {
		if literal, err = p.scanElement(); err != nil {
			return err
		}
		text = p.elementText
	}
	switch {
	case !literal && isNullWord(text):
		p.elements.AppendNull()
	case plain && p.shared != "":
		end := len(p.text) - len(p.rest) - branchless.OneIf(literal)
		Append(p.elements, p.shared[end-len(text):end])
	default:
		return p.values.Parse(p.ctx, p.elements, text, p.typmod, false)
	}
	return nil
}

// takePlainElement takes the next element if it needs no unescaping or trimming, or else returns nil.
func (p *arrayParser) takePlainElement() (text []byte, quoted bool) {
	end := indexSpecial(p.rest, specialInArray)
	text, after := p.rest[:end:end], p.rest[end:]
	if quoted = end == 0 && len(after) > 0 && after[0] == '"'; quoted {
		end = 1 + indexSpecial(p.rest[1:], specialInQuotes)
		if text = p.rest[1:end:end]; end == len(p.rest) || p.rest[end] != '"' {
			return nil, false
		}
		after = p.rest[end+1:]
	}
	if end == 0 || len(after) == 0 || after[0] != ',' && after[0] != '}' {
		return nil, false
	}
	p.rest = after
	return text, quoted
}

// scanElement unescapes one element into elementText, and reports whether it was quoted or escaped.
func (p *arrayParser) scanElement() (literal bool, err error) {
	const incorrectlyQuoted = "Incorrectly quoted array element."
	quoted := p.take('"')
	literal, p.elementText = quoted, p.elementText[:0]
	significant := 0 // the length without trailing spaces
	for ; len(p.rest) > 0; p.rest = p.rest[1:] {
		b := p.rest[0]
		escaped := b == '\\' && len(p.rest) > 1
		switch {
		case escaped:
			p.rest, literal = p.rest[1:], true
		case quoted && b == '"':
			p.rest = p.rest[1:]
			if p.skipSpaces(); len(p.rest) > 0 && strings.IndexByte(",{}", p.rest[0]) < 0 {
				return false, p.malformed(incorrectlyQuoted)
			}
			return true, nil
		case quoted:
		case b == '"':
			return false, p.malformed(incorrectlyQuoted)
		case b == '{', (b == ',' || b == '}') && significant == 0:
			return false, p.unexpected()
		case b == ',' || b == '}':
			p.elementText = p.elementText[:significant]
			return literal, nil
		}
		p.elementText = append(p.elementText, p.rest[0])
		if !ctype.IsASCIISpace(b) {
			significant = len(p.elementText)
		}
	}
	return false, p.unexpected()
}
