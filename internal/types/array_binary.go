package types

import (
	"encoding/binary"

	"github.com/pgflat/pgflat/internal/branchless"
	"github.com/pgflat/pgflat/internal/pgerr"
)

func appendArrayBinary(ctx *Context, dst []byte, elem *Type, a Array) []byte {
	dst = binary.BigEndian.AppendUint32(dst, uint32(a.Rank()))
	dst = binary.BigEndian.AppendUint32(dst, uint32(branchless.OneIf(a.HasNull())))
	dst = binary.BigEndian.AppendUint32(dst, elem.OID)
	for _, d := range a.Dims() {
		dst = binary.BigEndian.AppendUint32(dst, uint32(d.Length))
		dst = binary.BigEndian.AppendUint32(dst, uint32(d.Lower))
	}
	for i := range a.Len() {
		dst = a.column.FormatNullable(ctx, dst, int(a.start)+i, true)
	}
	return dst
}

func parseArrayBinary(p *Parser, ctx *Context, elem *Type, data []byte, typmod Typmod) (Array, error) {
	r := binaryReader{data: data}
	rank, flags, oid := r.int32(), r.int32(), OID(r.int32())
	switch {
	case r.short:
		return Array{}, r.finish()
	case rank < 0:
		return Array{}, pgerr.New(pgerr.InvalidBinaryRepresentation, "invalid number of dimensions: %d", rank)
	case flags&^1 != 0:
		return Array{}, pgerr.New(pgerr.InvalidBinaryRepresentation, "invalid array flags")
	case oid != elem.OID && oid < FirstUserOID && elem.OID < FirstUserOID:
		return Array{}, pgerr.New(pgerr.DatatypeMismatch,
			"binary data has array element type %d instead of expected %d (%s)", oid, elem.OID, elem)
	}
	dims := make([]Dimension, MaxDimensions+1)[:min(rank, MaxDimensions+1)]
	for i := range dims {
		dims[i] = Dimension{r.int32(), r.int32()}
	}
	count, err := CountElements(dims)
	if err != nil {
		return Array{}, err
	}
	likely := min(count, len(data)/4)
	elements, values, shared := p.elementsFor(elem, likely), p.part(0, 1, elem, likely), sharedText(ctx, elem, r.data)
	start := elements.Len()
	for range count {
		switch value, present, err := r.field(); {
		case err != nil:
			return Array{}, err
		case !present:
			elements.AppendNull()
		case shared != "" && CheckEncoding(value) == nil:
			end := len(shared) - len(r.data)
			Append(elements, shared[end-len(value):end])
		default:
			if err := values.Parse(ctx, elements, value, typmod, true); err != nil {
				return Array{}, err
			}
		}
	}
	return ArrayIn(elements, start, start+count).Shaped(dims...), r.finish()
}

// maxSharedText bounds the memory that one element of an array may keep alive beyond its own.
const maxSharedText = 256

// sharedText returns a copy of the input of a short array of text, of which its elements can be parts, or "".
func sharedText(ctx *Context, elem *Type, input []byte) string {
	if elem.OID != textOID || len(input) > maxSharedText {
		return ""
	}
	return ctx.keep(input)
}
