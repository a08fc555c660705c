package types

import (
	"bytes"
	"cmp"
	"hash/maphash"
	"reflect"
	"slices"
	"unsafe"

	"github.com/pgflat/pgflat/internal/pgerr"
)

// Def states everything about a type whose values are Go values of type T.
type Def[T any] struct {
	OID, ArrayOID OID
	Name, SQLName string // SQLName defaults to Name
	Category      Category
	Preferred     bool
	Len           int16 // 0 means variable
	Extension     string
	// Comparable derives from the type's order its six comparison operators, whose functions are
	// named like uuid_eq, and its default classes for btree and hash indexes.
	Comparable bool

	// The parsers borrow their input and must copy what they keep. Text input is valid UTF-8.
	ParseText    func(ctx *Context, text []byte) (T, error)
	AppendText   func(ctx *Context, dst []byte, v T) []byte
	ParseBinary  func(ctx *Context, data []byte) (T, error)
	AppendBinary func(ctx *Context, dst []byte, v T) []byte

	// AppendKey appends bytes that sort as v does, no key being a prefix of another. It is nil for
	// a type without order. Compare and Hash default to working on keys; set them for speed.
	AppendKey func(dst []byte, v T) []byte
	Compare   func(a, b T) int
	Hash      func(v T) uint64

	// Size returns the bytes that v points to, for memory accounting; nil means none.
	Size func(v T) int

	// The rest is for types with a modifier. FormatTypmod returns the whole name. Fit makes v
	// conform, and may truncate only for an explicit cast. ParseTextAs replaces ParseText where the
	// modifier changes how text is read. Widens, if set, reports whether every value that conforms to one
	// modifier, which may be none, conforms to another as it is.
	ParseTypmod  func(modifiers []int32) (Typmod, error)
	FormatTypmod func(typmod Typmod) string
	Fit          func(v T, typmod Typmod, explicit bool) (T, error)
	Widens       func(from, to Typmod) bool
	ParseTextAs  func(ctx *Context, text []byte, typmod Typmod) (T, error)

	// parseParts, if set, stands for the parsers and Fit wherever a value is read into a column.
	parseParts   func(p *Parser, ctx *Context, input []byte, typmod Typmod, binary bool) (T, error)
	usesResolver bool // in its text form
	// partsOrdered, if set, says whether the elements or fields have an order.
	partsOrdered func() bool
	// loops must be reset by whatever replaces Compare or Hash.
	loops loops[T]
	held  representation
}

// representation is what follows from the Go type of values alone.
type representation struct {
	storedForm
	holds contents
}

// Define registers a built-in type, and its array type if it has an ArrayOID.
func Define[T any](def Def[T]) Of[T] {
	t := build(def)
	register(t)
	if t.Array != nil {
		register(t.Array)
	}
	return Of[T]{t}
}

func build[T any](def Def[T]) *Type {
	if def.AppendKey != nil && def.Compare == nil {
		def.Compare = func(a, b T) int { return bytes.Compare(def.AppendKey(nil, a), def.AppendKey(nil, b)) }
	}
	if def.AppendKey != nil && def.Hash == nil {
		def.Hash = func(v T) uint64 { return maphash.Bytes(hashSeed, def.AppendKey(nil, v)) }
		def.loops.hash = hashKeys(def.AppendKey)
	}
	def.held = representation{storedFormOf(reflect.TypeFor[T]()), contentsOf(reflect.TypeFor[T]())}
	t := &Type{
		OID: def.OID, Name: def.Name, SQLName: cmp.Or(def.SQLName, def.Name),
		Category: def.Category, Preferred: def.Preferred, Len: cmp.Or(def.Len, -1),
		Extension: def.Extension, Comparable: def.Comparable, usesResolver: def.usesResolver, ops: &def,
	}
	if def.ArrayOID != 0 {
		t.Array = newArrayType(t, def.ArrayOID)
	}
	return t
}

// Def returns the type's definition, so that functions can call its codecs and order directly.
func (t Of[T]) Def() *Def[T] { return t.ops.(*Def[T]) }

// ArrayOf returns the array type of t.
func (t Of[T]) ArrayOf() Of[Array] { return Of[Array]{t.Array} }

// Column returns a column that holds the given values.
func (t Of[T]) Column(values ...T) *Column { return Wrap(t.Type, values, nil) }

// invalidText is the usual error for text that is not a value of the named type.
func invalidText(typeName string, text []byte) *pgerr.Error {
	return pgerr.New(pgerr.InvalidTextRepresentation, `invalid input syntax for type %s: "%s"`, typeName, string(text))
}

// operations is a Def with its Go type erased.
type operations interface {
	newColumn(t *Type, capacity int) *Column
	ordered() bool
	index(c *Column, lo, hi int, wanted *Column, row int) int
	hasTypmod() bool
	parseTypmod(modifiers []int32) (Typmod, error)
	formatTypmod(typmod Typmod) string
	widens(from, to Typmod) bool
	parse(p *Parser, ctx *Context, c *Column, input []byte, typmod Typmod, binary bool) error
	formatText(ctx *Context, dst []byte, c *Column, row int) []byte
	formatBinary(ctx *Context, dst []byte, c *Column, row int) []byte
	fit(c *Column, rows Selection, typmod Typmod, explicit bool) error
	compare(a *Column, i int, b *Column, j int) int
	compareRows(a, b *Column, rows Selection, holds Outcomes, out []bool)
	unequal(a *Column, rows Selection, b *Column, at []int32, dst Selection) Selection
	ranks(c *Column, offset int, rows Selection, ranks []int64) (unit int, ok bool)
	sort(c *Column, descending bool)
	appendKey(dst []byte, c *Column, row int) []byte
	hash(c *Column, rows Selection, hashes []uint64)
	bytes(c *Column, offset int, rows Selection) int
	width() int
	representation() *representation
}

// newColumn makes a single allocation for the short columns that are variables, fields of rows and most arrays.
func (d *Def[T]) newColumn(t *Type, capacity int) *Column {
	switch {
	case capacity == 1:
		c := new(shortColumn[T, [1]T])
		return c.init(t, c.room[:])
	case capacity == 0 || capacity > 8:
		return Wrap(t, make([]T, 0, capacity), nil)
	case capacity <= 4:
		c := new(shortColumn[T, [4]T])
		return c.init(t, c.room[:capacity])
	}
	c := new(shortColumn[T, [8]T])
	return c.init(t, c.room[:capacity])
}

type shortColumn[T, Room any] struct {
	columnOf[T]
	room Room
}

func (c *columnOf[T]) init(t *Type, room []T) *Column {
	c.column.Type, c.column.data, c.data = t, &c.data, room[:0:len(room)]
	return &c.column
}

func (d *Def[T]) ordered() bool {
	return d.AppendKey != nil && (d.partsOrdered == nil || d.partsOrdered())
}

func (d *Def[T]) hasTypmod() bool { return d.ParseTypmod != nil }

func (d *Def[T]) parseTypmod(modifiers []int32) (Typmod, error) { return d.ParseTypmod(modifiers) }

func (d *Def[T]) formatTypmod(typmod Typmod) string { return d.FormatTypmod(typmod) }

func (d *Def[T]) index(c *Column, lo, hi int, wanted *Column, row int) int {
	values, v := Values[T](c), Values[T](wanted)[row]
	if d.loops.index != nil && len(c.nulls) == 0 {
		if i := d.loops.index(values[lo:hi], v); i >= 0 {
			return lo + i
		}
		return -1
	}
	for i := lo; i < hi; i++ {
		if !c.IsNull(i) && d.Compare(values[i], v) == 0 {
			return i
		}
	}
	return -1
}

func (d *Def[T]) widens(from, to Typmod) bool { return d.Widens != nil && d.Widens(from, to) }

func (d *Def[T]) parse(p *Parser, ctx *Context, c *Column, input []byte, typmod Typmod, binary bool) (err error) {
	for t := c.Type; t.Base != nil; t = t.Base { // a domain brings its own modifier
		typmod = t.BaseTypmod
	}
	var v T
	switch err = checkInput(input); {
	case err != nil:
	case d.parseParts != nil:
		v, err = d.parseParts(p, ctx, input, typmod, binary)
		typmod = NoTypmod
	case binary && d.ParseBinary == nil:
		err = pgerr.New(pgerr.UndefinedFunction, "no binary input function available for type %s", c.Type)
	case binary:
		v, err = d.ParseBinary(ctx, input)
	case d.ParseTextAs != nil:
		v, err = d.ParseTextAs(ctx, input, typmod)
	default:
		v, err = d.ParseText(ctx, input)
	}
	if err == nil && typmod != NoTypmod && d.Fit != nil {
		v, err = d.Fit(v, typmod, false)
	}
	if err == nil {
		Append(c, v)
	}
	return err
}

func (d *Def[T]) formatText(ctx *Context, dst []byte, c *Column, row int) []byte {
	return d.AppendText(ctx, dst, Values[T](c)[row])
}

func (d *Def[T]) formatBinary(ctx *Context, dst []byte, c *Column, row int) []byte {
	return d.AppendBinary(ctx, dst, Values[T](c)[row])
}

func (d *Def[T]) fit(c *Column, rows Selection, typmod Typmod, explicit bool) (err error) {
	values := Values[T](c)
	for _, i := range rows {
		if c.IsNull(int(i)) {
			continue
		}
		if values[i], err = d.Fit(values[i], typmod, explicit); err != nil {
			return err
		}
	}
	return nil
}

func (d *Def[T]) compare(a *Column, i int, b *Column, j int) int {
	return d.Compare(Values[T](a)[i], Values[T](b)[j])
}

func (d *Def[T]) sort(c *Column, descending bool) {
	if d.loops.sort != nil {
		d.loops.sort(Values[T](c))
	} else {
		slices.SortFunc(Values[T](c), d.Compare)
	}
	if descending {
		slices.Reverse(Values[T](c))
	}
}

func (d *Def[T]) appendKey(dst []byte, c *Column, row int) []byte {
	return d.AppendKey(dst, Values[T](c)[row])
}

func (d *Def[T]) hash(c *Column, rows Selection, hashes []uint64) {
	values := Values[T](c)
	if d.loops.hash != nil && len(c.nulls) == 0 {
		d.loops.hash(values, rows, hashes)
		return
	}
	for _, i := range rows {
		h := uint64(nullHash)
		if !c.IsNull(int(i)) {
			h = d.Hash(values[i])
		}
		hashes[i] = mixHash(hashes[i], h)
	}
}

func (d *Def[T]) representation() *representation { return &d.held }

func (d *Def[T]) width() int { return int(unsafe.Sizeof(*new(T))) }

func (d *Def[T]) bytes(c *Column, offset int, rows Selection) int {
	values := Values[T](c)[offset:]
	total := len(rows) * d.width()
	if d.loops.size != nil && len(c.nulls) == 0 {
		return total + d.loops.size(values, rows)
	}
	if d.Size != nil {
		for _, i := range rows {
			if !c.IsNull(offset + int(i)) {
				total += d.Size(values[i])
			}
		}
	}
	return total
}
