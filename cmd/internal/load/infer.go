package load

import (
	"bytes"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/pgflat/pgflat/cmd/internal/datafile"
	"github.com/pgflat/pgflat/internal/jsontext"
	"github.com/pgflat/pgflat/internal/types"
)

// A typeSet is a set of column types. Of those that hold all of its values, a column gets the first.
type typeSet uint16

const (
	boolean typeSet = 1 << iota
	bigint
	double
	numeric
	uuid
	date
	timestamp
	timestamptz
	vector
	document
	localNumber // a number or a date that cannot be read without a Notation
	localDate
	text
	anyJSON

	everyType = anyJSON<<1 - 1
)

var typeNames = map[typeSet]string{
	boolean: "boolean", bigint: "bigint", double: "double precision", numeric: "numeric", uuid: "uuid", date: "date",
	timestamp: "timestamp", timestamptz: "timestamptz", document: "jsonb", text: "text", anyJSON: "jsonb",
}

// A profile narrows down a column's type, a value at a time.
type profile struct {
	holders typeSet
	valued  bool
	// dim is the length of the first list of numbers. Once the column is certain to be of vectors, a
	// value that is not one is an error, and does not widen the type.
	dim                    int
	namedAsVector, certain bool
}

var vectorName = pattern(`(?i)embedding|vector|(^|[^a-z])(emb|embed|vec)s?($|[^a-z])`)

func newProfile(name string) profile {
	return profile{holders: everyType, namedAsVector: vectorName().MatchString(name)}
}

func (p *profile) choice() typeSet {
	if !p.valued {
		return text
	}
	return 1 << bits.TrailingZeros16(uint16(p.holders))
}

func (p *profile) sqlType() string {
	if p.choice() == vector {
		return fmt.Sprintf("vector(%d)", p.dim)
	}
	return typeNames[p.choice()]
}

// admits reports whether v leaves the choice as it is.
func (p *profile) admits(v datafile.Value, n Notation) bool {
	switch choice := p.choice(); {
	case !p.valued:
		return !hasValue(v)
	case choice == text && v.Kind < datafile.Document:
		return true
	case choice&(bigint|double|numeric) != 0 && !n.DecimalComma && v.Kind != datafile.String && numberHolders(v.Data)&choice != 0:
		return true
	default:
		narrowed := *p
		narrowed.observe(v, n)
		return narrowed.choice() == choice
	}
}

// observe takes v into account, and returns the types that hold it.
func (p *profile) observe(v datafile.Value, n Notation) (holders typeSet) {
	if p.certain || !hasValue(v) {
		return everyType
	}
	switch v.Kind {
	case datafile.Cell:
		holders = text | cellHolders(trimmed(v.Data), n)
	case datafile.Scalar:
		holders = text | anyJSON | numberHolders(v.Data)
		if v.Data == "true" || v.Data == "false" {
			holders |= boolean
		}
	case datafile.String:
		holders = text | anyJSON | stringHolders(v.Data, n)
	default:
		holders = document | anyJSON
	}
	if p.holders&vector != 0 && v.Kind != datafile.Scalar && p.holdsAsVector(v) {
		holders |= vector
	}
	if p.holders, p.valued = p.holders&holders, true; p.holders == 0 { // a faulty list among documents, which the server will refuse
		p.holders = anyJSON
	}
	return holders
}

func hasValue(v datafile.Value) bool {
	return v.Kind > datafile.Null && (v.Kind != datafile.Cell || !isBlank(v.Data))
}

func isBlank(text string) bool { return trimmed(text) == "" }

// trimmed is strings.TrimSpace, but costs no call for the many cells that have nothing to trim.
func trimmed(text string) string {
	if text != "" && int8(text[0]) > ' ' && int8(text[len(text)-1]) > ' ' {
		return text
	}
	return strings.TrimSpace(text)
}

func cellHolders(cell string, n Notation) typeSet {
	switch {
	case len(cell) <= len("false") && (strings.EqualFold(cell, "true") || strings.EqualFold(cell, "false")):
		return boolean
	case cell[0] == '{' || cell[0] == '[':
		if jsontext.Validate(cell) == nil && jsontext.Value(cell).CheckEscapes() == nil {
			return document | anyJSON
		}
		return 0
	}
	if number, err := n.number(cell); err == nil {
		if holders := numberHolders(number); holders != 0 {
			return holders | localNumber
		}
	}
	if isLocalNumber(cell) {
		return localNumber
	}
	return stringHolders(cell, n)
}

func stringHolders(s string, n Notation) typeSet {
	if isPrintedUUID(s) {
		return uuid
	}
	iso, err := n.date(s)
	if err != nil {
		return localDate
	}
	if m, ok := parseMoment(iso); ok {
		return m.holders() | localDate
	}
	return 0
}

func isPrintedUUID(s string) bool {
	const shape = "00000000-0000-0000-0000-000000000000"
	if len(s) != len(shape) {
		return false
	}
	var differences byte // are gathered without a branch, since digits and letters come at random
	for i := range len(shape) {
		differences |= uuidShapes[s[i]] ^ shape[i]
	}
	return differences == 0
}

var uuidShapes = func() (shapes [256]byte) {
	for _, digit := range "0123456789abcdef" {
		shapes[digit] = '0'
	}
	shapes['-'] = '-'
	return shapes
}()

// numberHolders returns the types that print s again, give or take its notation. So 007, +1 and the
// code 12E3 are no numbers, and 1.10 is numeric.
func numberHolders(s string) typeSet {
	switch s {
	case "NaN", "nan", "inf", "-inf", "Infinity", "-Infinity":
		return double | numeric
	}
	whole, rest := cutDigits(strings.TrimPrefix(s, "-"))
	if whole == "" || len(whole) > 1 && whole[0] == '0' || s == "-0" || len(s) > 1000 {
		return 0
	}
	if rest == "" {
		return integerHolders(s, len(whole))
	}
	fraction, exponent := "", rest
	if rest[0] == '.' {
		if fraction, exponent = cutDigits(rest[1:]); fraction == "" {
			return 0
		}
	}
	switch {
	case exponent == "" && len(fraction) > 1 && strings.HasSuffix(fraction, "0"):
		return numeric
	case exponent == "" && len(whole)+len(fraction) <= exactInDouble:
		return double | numeric
	}
	x, err := strconv.ParseFloat(s, 64)
	if err != nil || strings.Contains(s, "_") || fraction == "" && !strings.ContainsAny(exponent, "+-") || len(exponent) > len("e-308") {
		return 0
	}
	if !printsAs(x, 64, whole+fraction) {
		return numeric
	}
	// PostgreSQL prints more digits than Go for a number that lies halfway between two large doubles.
	if math.Abs(x) > 1<<53 && string(types.Float8.Def().AppendText(&types.Context{}, nil, x)) != strconv.FormatFloat(x, 'e', -1, 64) {
		return numeric
	}
	return double | numeric
}

// exactInDouble is how many digits always come back from a double as they were.
const exactInDouble = 15

func integerHolders(s string, digits int) typeSet {
	if digits <= exactInDouble {
		return bigint | double | numeric
	}
	if _, err := strconv.ParseInt(s, 10, 64); err == nil {
		return bigint | numeric
	}
	return numeric
}

// printsAs reports whether x, as a float of the given size, has the same significant digits.
func printsAs(x float64, size int, digits string) bool {
	var buffer [32]byte
	shortest := strconv.AppendFloat(buffer[:0], math.Abs(x), 'e', -1, size)
	if shortest = shortest[:max(0, bytes.IndexByte(shortest, 'e'))]; len(shortest) > 1 {
		shortest = slices.Delete(shortest, 1, 2) // the point
	}
	return strings.Trim(string(shortest), "0") == strings.Trim(digits, "0")
}

func cutDigits(s string) (digits, rest string) {
	n := 0
	for n < len(s) && s[n]-'0' <= 9 {
		n++
	}
	return s[:n], s[n:]
}

// holdsAsVector tells embeddings from other lists of numbers, such as ids or coordinates, which make
// a vector only if they are all as long and lose nothing as float32.
func (p *profile) holdsAsVector(v datafile.Value) bool {
	const shortestEmbedding, mostDimensions = 8, 16000
	if v.Kind == datafile.String && !p.namedAsVector {
		return false
	}
	items := listItems(v.Unpacked().Data)
	numbers, fractions, exact := 0, false, true
	for _, item := range items {
		x, err := strconv.ParseFloat(item, 64)
		if err == nil {
			numbers++
		}
		mantissa, _, _ := strings.Cut(strings.ToLower(item), "e")
		fractions = fractions || x != math.Trunc(x)
		exact = exact && err == nil && x-x == 0 && numberHolders(strings.TrimSuffix(item, ".")) != 0 &&
			printsAs(float64(float32(x)), 32, strings.Replace(strings.TrimPrefix(mantissa, "-"), ".", "", 1))
	}
	if 2*numbers <= len(items) || len(items) > mostDimensions {
		return false
	}
	if p.dim == 0 {
		p.dim = len(items)
	}
	p.certain = p.namedAsVector || fractions && (len(items) >= shortestEmbedding || slices.Contains(items, elision))
	return p.certain || exact && len(items) == p.dim
}
