package main

import (
	"sync"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// lanes is the number of float64 partial sums: one for each float32 of a step.
const lanes = step / 4

// sumPrefetchBytes is how far ahead in a, which is usually a row of a column, to fetch.
const sumPrefetchBytes = 2048

// A sum says what to add to each total for a few float32 elements of a and b.
type sum struct {
	name    string
	results string
	totals  int
	add     func(s *isa, a, b Op, totals []reg.VecVirtual)
}

var sums = []sum{
	{"dot", "float64", 1, func(s *isa, a, b Op, totals []reg.VecVirtual) {
		VFMADD231PD(s.widen(a), s.widen(b), totals[0])
	}},
	{"cosine", "(ab, aa, bb float64)", 3, func(s *isa, a, b Op, totals []reg.VecVirtual) {
		x, y := s.widen(a), s.widen(b)
		VFMADD231PD(x, y, totals[0])
		VFMADD231PD(x, x, totals[1])
		VFMADD231PD(y, y, totals[2])
	}},
	{"squaredL2", "float64", 1, func(s *isa, a, b Op, totals []reg.VecVirtual) {
		d := s.widen(s.difference(a, b))
		VFMADD231PD(d, d, totals[0])
	}},
	{"l1", "float64", 1, func(s *isa, a, b Op, totals []reg.VecVirtual) {
		d := s.difference(a, b)
		clearSign(d)
		VADDPD(s.widen(d), totals[0], totals[0])
	}},
}

func (s *isa) widen(floats Op) reg.VecVirtual {
	v := s.vec()
	VCVTPS2PD(floats, v)
	return v
}

func (s *isa) difference(a, b Op) reg.VecVirtual {
	d := s.half()
	VMOVUPS(a, d)
	VSUBPS(b, d, d)
	return d
}

func clearSign(v reg.VecVirtual) {
	VPSLLD(U8(1), v, v)
	VPSRLD(U8(1), v, v)
}

func (s *isa) sum(k sum) {
	s.begin(k.name, "func(a, b []float32) "+k.results)
	a, b, n, whole := base("a"), base("b"), length("a"), GP64()
	perRegister := s.width / 8
	totals := make([][]reg.VecVirtual, lanes/perRegister)
	for part := range totals {
		totals[part] = s.zeros(k.totals)
	}

	MOVQ(n, whole)
	ANDQ(I8(-lanes), whole)
	i := loop("line", whole, lanes, func(i reg.GPVirtual) {
		PREFETCHT0(element(a, i, 4).Offset(sumPrefetchBytes))
		for part := range totals {
			offset := 4 * perRegister * part
			k.add(s, element(a, i, 4).Offset(offset), element(b, i, 4).Offset(offset), totals[part])
		}
	})

	Comment("The last elements, padded with zeros, which change no total.")
	SUBQ(n, whole)
	JZ(LabelRef("fold"))
	masks := GP64()
	LEAQ(tailMasks(), masks)
	for part := range totals {
		offset := 4 * perRegister * part
		mask, x, y := s.half(), s.half(), s.half()
		VMOVUPS(element(masks, whole, 4).Offset(step+offset), mask)
		VMASKMOVPS(element(a, i, 4).Offset(offset), mask, x)
		VMASKMOVPS(element(b, i, 4).Offset(offset), mask, y)
		k.add(s, x, y, totals[part])
	}

	Label("fold")
	for t := range k.totals {
		var total []reg.VecVirtual
		for _, part := range totals {
			total = append(total, part[t])
		}
		storeFloat(VMOVSD, s.fold(VADDPD, 8, total...), t)
	}
	end()
}

// storeFloat avoids avo's Store, whose legacy SSE move stalls after AVX code.
func storeFloat(move func(...Op), v reg.Register, index int) {
	result, err := ReturnIndex(index).Resolve()
	if err != nil {
		panic(err)
	}
	move(v, result.Addr)
}

// tailMasks is a step of ones and a step of zeros, so that a load from n
// elements before the middle selects the first n lanes.
var tailMasks = sync.OnceValue(func() Mem {
	table := GLOBL("tailMasks", RODATA|NOPTR)
	for offset := 0; offset < 2*step; offset += 8 {
		DATA(offset, I64(offset/step-1))
	}
	return table
})
