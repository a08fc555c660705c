// Command generate writes the amd64 kernels of package simd. It is a module of
// its own so that avo stays out of the server's dependencies.
//
// Invariant: what it writes is committed, and CI fails if running it again changes a byte.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// step is the number of bytes that one turn of every loop consumes: a cache line.
const step = 64

// An isa is an instruction set. Kernels are written once, over a step that is
// one register wide with AVX-512 and two with AVX2.
type isa struct {
	name  string
	width int // bytes in a register
	vec   func() reg.VecVirtual
	half  func() reg.VecVirtual
}

var (
	avx512 = &isa{name: "AVX512", width: 64, vec: ZMM, half: YMM}
	avx2   = &isa{name: "AVX2", width: 32, vec: YMM, half: XMM}
)

func main() {
	for _, s := range []*isa{avx512, avx2} {
		for _, sum := range sums {
			s.sum(sum)
		}
		s.subtract()
		s.quantize()
		s.scanBlocks()
		s.scanTile()
		s.scanTaxicab()
		s.bitSums()
		s.read()
		s.widenHalves()
		s.narrowFloats()
		s.signs()
		s.overlaps()
		s.swap()
	}
	refine()
	decimals()
	prefetch()
	prefetchEach()
	Generate()
}

func (s *isa) begin(name, signature string) {
	TEXT(name+s.name, NOSPLIT, signature)
	Pragma("noescape")
}

func end() {
	VZEROUPPER()
	RET()
}

// loop emits "for i := 0; i < limit; i += stride { body(i) }" and returns i.
func loop(name string, limit reg.Register, stride int, body func(i reg.GPVirtual)) reg.GPVirtual {
	i := GP64()
	XORQ(i, i)
	JMP(LabelRef(name + "_test"))
	Label(name)
	body(i)
	ADDQ(U32(stride), i)
	Label(name + "_test")
	CMPQ(i, limit)
	JL(LabelRef(name))
	return i
}

// parts calls f with the byte offset of each register in a step.
func (s *isa) parts(f func(part, offset int)) {
	for part := range step / s.width {
		f(part, part*s.width)
	}
}

func base(slice string) reg.Register   { return Load(Param(slice).Base(), GP64()) }
func length(slice string) reg.Register { return Load(Param(slice).Len(), GP64()) }

func element(base, index reg.Register, size uint8) Mem {
	return Mem{Base: base, Index: index, Scale: size}
}

func (s *isa) zero() reg.VecVirtual {
	v := s.vec()
	VXORPS(v, v, v)
	return v
}

func (s *isa) load(from Mem) reg.VecVirtual {
	v := s.vec()
	VMOVUPS(from, v)
	return v
}

func (s *isa) zeros(n int) []reg.VecVirtual {
	vs := make([]reg.VecVirtual, n)
	for i := range vs {
		vs[i] = s.zero()
	}
	return vs
}

// constant fills a register with a 32-bit pattern.
func (s *isa) constant(bits uint32) reg.VecVirtual {
	scalar, low := GP32(), XMM()
	MOVL(U32(bits), scalar)
	VMOVD(scalar, low)
	return s.broadcast(low)
}

func (s *isa) broadcast(from Op) reg.VecVirtual {
	v := s.vec()
	VBROADCASTSS(from, v)
	return v
}

func (s *isa) broadcastParam(name string) reg.VecVirtual {
	param, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return s.broadcast(param.Addr)
}

// fold combines the lanes of vs, each laneSize bytes wide, by halves: the upper
// half onto the lower until one lane is left. The order is the same for every isa.
func (s *isa) fold(combine func(...Op), laneSize int, vs ...reg.VecVirtual) reg.Register {
	for ; len(vs) > 1; vs = vs[:len(vs)/2] {
		for i, upper := range vs[len(vs)/2:] {
			combine(upper, vs[i], vs[i])
		}
	}
	v := vs[0]
	if s == avx512 {
		upper := YMM()
		VEXTRACTF64X4(U8(1), v, upper)
		combine(upper, v.AsY(), v.AsY())
	}
	upper := XMM()
	VEXTRACTF128(U8(1), v.AsY(), upper)
	combine(upper, v.AsX(), v.AsX())
	for bytes := 8; bytes >= laneSize; bytes /= 2 {
		VPSRLDQ(U8(bytes), v.AsX(), upper)
		combine(upper, v.AsX(), v.AsX())
	}
	return v.AsX()
}

// read emits the fastest pass over memory that still looks at every byte.
func (s *isa) read() {
	s.begin("read", "func(values []float32) uint32")
	values, seen := base("values"), s.zeros(step/s.width)
	loop("line", length("values"), step/4, func(i reg.GPVirtual) {
		at := element(values, i, 4)
		PREFETCHT0(at.Offset(prefetchBytes))
		s.parts(func(part, offset int) { VORPS(at.Offset(offset), seen[part], seen[part]) })
	})
	result := GP32()
	VMOVD(s.fold(VORPS, 4, seen...), result)
	Store(result, ReturnIndex(0))
	end()
}

func prefetchEach() {
	TEXT("prefetchEach", NOSPLIT, "func(addresses []uintptr)")
	Pragma("noescape")
	addresses, address := base("addresses"), GP64()
	loop("address", length("addresses"), 1, func(i reg.GPVirtual) {
		MOVQ(element(addresses, i, 8), address)
		PREFETCHT1(Mem{Base: address})
	})
	RET()
}

func prefetch() {
	TEXT("prefetch", NOSPLIT, "func(bytes []byte)")
	Pragma("noescape")
	bytes, n := base("bytes"), length("bytes")
	loop("line", n, step, func(i reg.GPVirtual) { PREFETCHT0(element(bytes, i, 1)) })
	PREFETCHT0(element(bytes, n, 1).Offset(-1))
	RET()
}
