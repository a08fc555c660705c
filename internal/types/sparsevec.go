package types

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"strconv"

	"github.com/pgflat/pgflat/internal/pgerr"
)

// Sparse is a vector that lists only the components that are not zero.
type Sparse struct {
	Dim     int
	Indices []int32 // ascending, from 0
	Values  []float32
}

// Sparsevec is pgvector's sparsevec. It sorts as the Vector that it stands for.
var Sparsevec = defineVector(SparsevecSpace, func(v Sparse) int { return v.Dim }, Def[Sparse]{
	OID: 16389, ArrayOID: 16390,
	ParseText: parseSparseText, AppendText: appendSparseText,
	ParseBinary: parseSparseBinary, AppendBinary: appendSparseBinary,
	AppendKey: appendSparseKey,
	Size:      func(v Sparse) int { return 8 * len(v.Values) },
})

// CheckNonZero fails unless a Sparse may list n components.
func CheckNonZero(n int) error {
	const most = 16000
	switch {
	case n < 0:
		return pgerr.New(pgerr.DataException, "sparsevec cannot have negative number of elements")
	case n > most:
		return pgerr.New(pgerr.ProgramLimitExceeded, "sparsevec cannot have more than %d non-zero elements", most)
	}
	return nil
}

// Add lists a component, unless it is zero.
func (v *Sparse) Add(index int32, x float32) {
	if x != 0 {
		v.Indices, v.Values = append(v.Indices, index), append(v.Values, x)
	}
}

func (v *Sparse) checkIndices() error {
	for i, index := range v.Indices {
		switch {
		case index < 0 || int(index) >= v.Dim:
			return pgerr.New(pgerr.DataException, "sparsevec index out of bounds")
		case i > 0 && index < v.Indices[i-1]:
			return pgerr.New(pgerr.DataException, "sparsevec indices must be in ascending order")
		case i > 0 && index == v.Indices[i-1]:
			return pgerr.New(pgerr.DataException, "sparsevec indices must not contain duplicates")
		}
	}
	return nil
}

type sparseEntry struct {
	index int32
	value float32
}

// sparseReader reads the text form, {index:value,...}/dimension, whose indices count from 1.
type sparseReader struct{ text, rest []byte }

func (r *sparseReader) invalid() *pgerr.Error { return invalidText("sparsevec", r.text) }

// accept consumes the symbol if it comes next, and the space around it.
func (r *sparseReader) accept(symbol byte) bool {
	if r.rest = skipVectorSpace(r.rest); len(r.rest) == 0 || r.rest[0] != symbol {
		return false
	}
	r.rest = skipVectorSpace(r.rest[1:])
	return true
}

// integer reads a whole number, which it clamps to between 0 and the largest int32.
func (r *sparseReader) integer() (n int32, ok bool) {
	start, negative := 0, bytes.HasPrefix(r.rest, []byte("-"))
	if negative || bytes.HasPrefix(r.rest, []byte("+")) {
		start++
	}
	end := start
	for ; end < len(r.rest) && r.rest[end]-'0' <= 9; end++ {
		n = int32(min(10*int64(n)+int64(r.rest[end]-'0'), math.MaxInt32))
	}
	if r.rest = r.rest[end:]; negative {
		n = 0
	}
	return n, end > start
}

func (r *sparseReader) entry() (sparseEntry, error) {
	index, ok := r.integer()
	if !ok || !r.accept(':') {
		return sparseEntry{}, r.invalid()
	}
	x, n, err := SparsevecSpace.parseComponent(r.rest)
	switch {
	case err != nil:
	case n == 0:
		err = r.invalid()
	case x == 0 && !spellsZero(r.rest[:n]):
		err = SparsevecSpace.outOfRange(r.rest[:n])
	}
	r.rest = r.rest[n:]
	return sparseEntry{index - 1, x}, err
}

// spellsZero tells zero from a number that is too small to hold.
func spellsZero(number []byte) bool {
	exponent := "eE"
	if bytes.ContainsAny(number, "xX") {
		exponent = "pP"
	}
	rest := bytes.TrimLeft(number, "+-0.xX")
	return len(rest) == 0 || bytes.ContainsAny(rest[:1], exponent)
}

func (r *sparseReader) entries() ([]sparseEntry, error) {
	most := bytes.Count(r.text, []byte(",")) + 1
	if err := CheckNonZero(most); err != nil {
		return nil, err
	}
	if !r.accept('{') {
		return nil, r.invalid().WithDetail(`Vector contents must start with "{".`)
	}
	entries := make([]sparseEntry, 0, most)
	for !r.accept('}') {
		if len(entries) > 0 && !r.accept(',') {
			return nil, r.invalid()
		}
		entry, err := r.entry()
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

func parseSparseText(_ *Context, text []byte) (Sparse, error) {
	r := sparseReader{text, text}
	entries, err := r.entries()
	if err != nil {
		return Sparse{}, err
	}
	if !r.accept('/') {
		return Sparse{}, r.invalid().WithDetail("Unexpected end of input.")
	}
	dim, ok := r.integer()
	switch {
	case !ok:
		return Sparse{}, r.invalid()
	case len(skipVectorSpace(r.rest)) > 0:
		return Sparse{}, r.invalid().WithDetail("Junk after closing.")
	}
	slices.SortFunc(entries, func(a, b sparseEntry) int { return cmp.Compare(a.index, b.index) })
	v := Sparse{int(dim), make([]int32, 0, len(entries)), make([]float32, 0, len(entries))}
	for _, entry := range entries {
		v.Add(entry.index, entry.value)
	}
	return v, cmp.Or(SparsevecSpace.CheckDimensions(v.Dim), v.checkIndices())
}

func appendSparseText(_ *Context, dst []byte, v Sparse) []byte {
	dst = append(dst, '{')
	for i, index := range v.Indices {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendComponent(append(strconv.AppendInt(dst, int64(index)+1, 10), ':'), v.Values[i])
	}
	return strconv.AppendInt(append(dst, "}/"...), int64(v.Dim), 10)
}

// The binary form is 32-bit words: the dimension, the count, one unused, the indices, the values.
func parseSparseBinary(_ *Context, data []byte) (v Sparse, err error) {
	r := binaryReader{data: data}
	dim, count, unused := int(r.int32()), int(r.int32()), r.int32()
	if r.short {
		return v, r.finish()
	}
	if err = cmp.Or(SparsevecSpace.CheckDimensions(dim), CheckNonZero(count)); err == nil && count > dim {
		err = pgerr.New(pgerr.ProgramLimitExceeded, "sparsevec cannot have more elements than dimensions")
	}
	indices, values := binaryReader{data: r.bytes(4 * count)}, r.bytes(4*count)
	if err := cmp.Or(err, checkUnused(unused), r.finish()); err != nil {
		return v, err
	}
	v.Dim, v.Indices = dim, make([]int32, count)
	for i := range v.Indices {
		v.Indices[i] = indices.int32()
	}
	if v.Values, err = SparsevecSpace.parseFloats(values); slices.Contains(v.Values, 0) {
		err = pgerr.New(pgerr.DataException, "binary representation of sparsevec cannot contain zero values")
	}
	return v, cmp.Or(v.checkIndices(), err)
}

func appendSparseBinary(_ *Context, dst []byte, v Sparse) []byte {
	for _, word := range [...]int{v.Dim, len(v.Indices), 0} {
		dst = binary.BigEndian.AppendUint32(dst, uint32(word))
	}
	for _, index := range v.Indices {
		dst = binary.BigEndian.AppendUint32(dst, uint32(index))
	}
	return appendFloats(dst, v.Values)
}

// appendSparseKey ranks each component against the zero that another vector may have in its place.
// The earlier a negative one or the end comes, the lower the vector; the earlier a positive one, the higher.
func appendSparseKey(dst []byte, v Sparse) []byte {
	for i, x := range v.Values {
		place := uint32(v.Indices[i])
		if x > 0 {
			place = ^place
		}
		dst = binary.BigEndian.AppendUint64(dst, uint64(place)<<32|uint64(componentRank(x)))
	}
	return binary.BigEndian.AppendUint64(dst, uint64(v.Dim)<<32|endRank)
}
