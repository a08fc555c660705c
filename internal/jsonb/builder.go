package jsonb

import (
	"encoding/binary"
	"math"
	"slices"
	"sync"
	"unsafe"

	"github.com/pgflat/pgflat/internal/jsontext"
	"github.com/pgflat/pgflat/internal/limit"
	"github.com/pgflat/pgflat/internal/memory"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/raw"
)

// maxBytes bounds one value, as in PostgreSQL.
const maxBytes = 1<<28 - 1

// bytesPerStart is what a part takes, beside its data, while its container is encoded.
const bytesPerStart = 32

var errTooLarge = pgerr.New(pgerr.ProgramLimitExceeded, "total size of jsonb elements exceeds the maximum of %d bytes", maxBytes)

// Builder encodes a value from its parts. It keeps the first fault for Value to report, and then
// ignores further parts. Of members with the same key, the last stays.
type Builder struct {
	data    []byte // the parts of the open containers, back to back
	starts  []int  // where each of those parts starts in data
	open    []container
	order   []span // the parts of the container being closed, as they are stored
	members []member
	scratch []byte
	err     error
}

type container struct {
	kind      jsontext.Kind
	firstPart int
	depth     int // of its deepest part
}

type span struct{ start, end int }

type member struct {
	key   string
	index int // in starts
}

var builders = sync.Pool{New: func() any { return new(Builder) }}

// Build returns the value whose parts fill adds.
func Build(fill func(b *Builder) error) (Value, error) {
	b := builders.Get().(*Builder)
	defer builders.Put(b)
	b.Reset()
	if err := fill(b); err != nil {
		return "", err
	}
	return b.Value()
}

// Reset empties the Builder.
func (b *Builder) Reset() {
	b.data, b.starts, b.open, b.err = b.data[:0], b.starts[:0], b.open[:0], nil
}

// Size returns the bytes that the parts so far take.
func (b *Builder) Size() int { return len(b.data) }

// Err returns the first failure, after which nothing more is added.
func (b *Builder) Err() error { return b.err }

// Value returns the value. Its outermost container may still be open, and then stays so.
func (b *Builder) Value() (Value, error) {
	encoded := b.data
	if len(b.open) > 0 {
		encoded = b.encode(b.open[0])
	}
	if b.err != nil {
		return "", b.err
	}
	return Value(encoded), nil
}

// Parse returns the document in text, which it only borrows.
func Parse(text string) (Value, error) {
	return Build(func(b *Builder) error { return jsontext.Parse(text, b) })
}

// Open starts an array or object.
func (b *Builder) Open(kind jsontext.Kind) {
	b.open = append(b.open, container{kind: kind, firstPart: len(b.starts)})
}

// Key starts a member of the open object.
func (b *Builder) Key(key string) {
	if b.startPart(len(key)) {
		b.data = append(b.data, key...)
	}
}

// Scalar adds the string with the given content, or the value of another kind that text spells.
func (b *Builder) Scalar(kind jsontext.Kind, text string) {
	if !b.startPart(len(text)) {
		return
	}
	if b.data = append(b.data, byte(kind)); kind == jsontext.Number {
		b.data, b.err = appendNumber(b.data, text)
	} else {
		b.data = append(b.data, text...)
	}
}

// Add adds a whole value.
func (b *Builder) Add(v Value) {
	if b.startPart(len(v)) {
		b.data = append(b.data, v...)
		b.noteDepth(v.depth())
	}
}

// Member adds a member to the open object.
func (b *Builder) Member(key string, v Value) {
	b.Key(key)
	b.Add(v)
}

func (b *Builder) hasRoom(size int) bool {
	if b.err == nil && len(b.data)+size > maxBytes {
		b.err = errTooLarge
	} else if b.err == nil && len(b.data) >= memory.Large {
		b.err = memory.Check(len(b.data) + size + bytesPerStart*len(b.starts))
	}
	return b.err == nil
}

func (b *Builder) startPart(size int) bool {
	if !b.hasRoom(size) {
		return false
	}
	b.starts = append(b.starts, len(b.data))
	return true
}

func (b *Builder) noteDepth(depth int) {
	if n := len(b.open); n > 0 {
		b.open[n-1].depth = max(b.open[n-1].depth, depth)
	}
}

// Close ends the innermost open container, whose encoding replaces its parts.
func (b *Builder) Close() {
	c := b.open[len(b.open)-1]
	b.open = b.open[:len(b.open)-1]
	encoded := b.encode(c)
	if b.err != nil {
		return
	}
	if c.firstPart < len(b.starts) {
		b.data, b.starts = b.data[:b.starts[c.firstPart]], b.starts[:c.firstPart]
	}
	if b.startPart(len(encoded)) {
		b.data = append(b.data, encoded...)
		b.noteDepth(c.depth + 1)
	}
}

// encode returns the innermost container, in memory that the next call reuses.
func (b *Builder) encode(c container) []byte {
	if c.depth >= limit.JSONDepth.Get() {
		b.err = pgerr.TooDeep()
	}
	if b.err != nil {
		return nil
	}
	count := len(b.starts) - c.firstPart
	b.starts, b.order = append(b.starts, len(b.data)), b.order[:0]
	if c.kind == jsontext.Object {
		given := count / 2
		if count = b.orderMembers(c.firstPart); count < given && c.depth > 0 {
			c.depth = b.deepest(b.order[count:]) // the deepest value may have been replaced
		}
	} else {
		for i := range count {
			b.order = append(b.order, b.span(c.firstPart+i))
		}
	}
	b.starts = b.starts[:len(b.starts)-1]
	return b.assemble(c, count)
}

func (b *Builder) deepest(values []span) (depth int) {
	for _, part := range values {
		depth = max(depth, Value(unsafe.String(&b.data[part.start], part.end-part.start)).depth())
	}
	return depth
}

func (b *Builder) span(part int) span { return span{b.starts[part], b.starts[part+1]} }

// orderMembers puts the distinct keys and then their values into order, and counts them.
func (b *Builder) orderMembers(firstPart int) int {
	data, members := raw.String(b.data), b.members[:0]
	ascends := true
	for i := firstPart; i+1 < len(b.starts); i += 2 {
		key := data[b.starts[i]:b.starts[i+1]]
		ascends = ascends && (i == firstPart || compareKeys(members[len(members)-1].key, key) < 0)
		members = append(members, member{key, i})
	}
	if b.members = members; !ascends {
		slices.SortFunc(members, func(x, y member) int {
			if order := compareKeys(x.key, y.key); order != 0 {
				return order
			}
			return y.index - x.index
		})
		b.members = slices.CompactFunc(members, func(x, y member) bool { return x.key == y.key })
	}
	for keyOrValue := range 2 {
		for _, m := range b.members {
			b.order = append(b.order, b.span(m.index+keyOrValue))
		}
	}
	return len(b.members)
}

// assemble joins the header of a container and the parts in order.
func (b *Builder) assemble(c container, count int) []byte {
	fields, payload := 2+len(b.order), 0
	for _, part := range b.order {
		payload += part.end - part.start
	}
	width := widthFor(fields, payload)
	out := append(slices.Grow(b.scratch[:0], 4+width*fields+payload), byte(c.kind)|byte(width)<<kindBits)
	out = appendField(appendField(out, count, width), c.depth+1, width)
	end := 1 + width*fields
	for _, part := range b.order {
		end += part.end - part.start
		out = appendField(out, end, width)
	}
	for _, part := range b.order {
		out = append(out, b.data[part.start:part.end]...)
	}
	b.scratch = out
	return out
}

// widthFor returns the size of the fields in a header that has so many, before so many bytes of parts.
func widthFor(fields, payload int) int {
	switch {
	case 1+fields+payload <= math.MaxUint8:
		return 1
	case 1+2*fields+payload <= math.MaxUint16:
		return 2
	}
	return 4
}

func appendField(header []byte, n, width int) []byte {
	return binary.LittleEndian.AppendUint32(header, uint32(n))[:len(header)+width]
}
