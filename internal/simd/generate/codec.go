package main

import (
	"math"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// table returns read-only memory with the given words.
func table(name string, words ...uint64) Mem {
	memory := GLOBL(name, RODATA|NOPTR)
	for i, word := range words {
		DATA(8*i, U64(word))
	}
	return memory
}

func (s *isa) swap() {
	order := table("swapOrder"+s.name, 0x0405060700010203, 0x0c0d0e0f08090a0b)
	s.begin("swap", "func(dst, src []byte) uint32")
	dst, src, shuffle, magnitude, largest := base("dst"), base("src"), s.vec(), s.constant(1<<31-1), s.zero()
	if s == avx512 {
		VBROADCASTI32X4(order, shuffle)
	} else {
		VBROADCASTI128(order, shuffle)
	}
	loop("line", length("src"), s.width, func(i reg.GPVirtual) {
		v := s.vec()
		VMOVUPS(element(src, i, 1), v)
		VPSHUFB(shuffle, v, v)
		VMOVUPS(v, element(dst, i, 1))
		VANDPS(magnitude, v, v)
		VPMAXUD(v, largest, largest)
	})
	result := GP32()
	VMOVD(s.fold(VPMAXUD, 4, largest), result)
	Store(result, ReturnIndex(0))
	end()
}

// The limits that simd.Decimals describes.
const (
	mostItems      = 64
	wholeDigits    = 4
	fractionDigits = 24
)

const eachByte = 0x0101010101010101

// A decimalReader emits code that gives each item a 64-bit lane, with no branch on their text.
type decimalReader struct {
	constants Mem
	offsets   map[uint64]int
	valid     twin // the lanes that have passed every check so far
}

// decimals needs VBMI2 and VPOPCNTDQ as well.
func decimals() {
	r := &decimalReader{offsets: map[uint64]int{}, valid: twins(K)}
	var counting [8]uint64
	for i := range 32 {
		counting[i/4] |= uint64(i+1) << (i % 4 * 16)
	}
	ordinals := table("ordinals", counting[:]...)
	r.constants = GLOBL("decimalConstants", RODATA|NOPTR)
	avx512.begin("decimals", "func(text []byte, starts *uint16, values *float32, read *uint64) int")
	text, starts, values, read := base("text"), Load(Param("starts"), GP64()), Load(Param("values"), GP64()), Load(Param("read"), GP64())
	count := r.findCommas(text, starts, ordinals)
	group := GP64()
	XORQ(group, group)
	loop("group", count, 16, func(i reg.GPVirtual) {
		at, out := element(starts, i, 2), element(values, i, 4)
		size := apply(VPSUBQ, apply(VPMOVZXWQ, twin{at, at.Offset(16)}), apply(VPMOVZXWQ, twin{at.Offset(2), at.Offset(18)}))
		emit(VMOVUPS, r.convert(loadItems(text, at), apply(VPSLLQ, U8(3), size)), twin{out, out.Offset(32)})
		for side, valid := range r.valid {
			KMOVB(valid, element(read, group, 1).Offset(side))
		}
		ADDQ(U8(2), group)
	})
	Store(count, ReturnIndex(0))
	end()
}

// all fills a register with a 64-bit pattern.
func (r *decimalReader) all(pattern uint64) reg.VecVirtual {
	if _, known := r.offsets[pattern]; !known {
		r.offsets[pattern] = 8 * len(r.offsets)
		DATA(r.offsets[pattern], U64(pattern))
	}
	v := ZMM()
	VPBROADCASTQ(r.constants.Offset(r.offsets[pattern]), v)
	return v
}

// A twin is an operand for each of two groups of eight items. A group's instructions wait for each other,
// so those of two are interleaved.
type twin [2]Op

func (twin) Asm() string { panic("a twin is only for emit") }

func twins[T Op](create func() T) twin { return twin{create(), create()} }

// emit emits an instruction for each group.
func emit(instruction func(...Op), operands ...Op) {
	for side := range len(twin{}) {
		own := slices.Clone(operands)
		for i, operand := range own {
			if t, ok := operand.(twin); ok {
				own[i] = t[side]
			}
		}
		instruction(own...)
	}
}

// apply returns the result of an instruction in new registers.
func apply(instruction func(...Op), operands ...Op) twin {
	result := twins(ZMM)
	emit(instruction, append(operands, result)...)
	return result
}

// findCommas stores the position after each comma from starts[1] on, and returns how many to use.
func (r *decimalReader) findCommas(text, starts reg.Register, ordinals Mem) reg.GPVirtual {
	count, left, at := GP64(), length("text"), GP64()
	positions, comma, stride := ZMM(), r.all(','*eachByte), r.all(32*0x0001000100010001)
	VMOVDQU64(ordinals, positions)
	XORQ(count, count)
	MOVQ(text, at)
	Label("block")
	found, bits := K(), GP64()
	VPCMPEQB(Mem{Base: at}, comma.AsY(), found)
	ends := ZMM()
	VPCOMPRESSW_Z(positions, found, ends)
	VMOVDQU64(ends, element(starts, count, 2).Offset(2))
	KMOVD(found, bits.As32())
	POPCNTQ(bits, bits)
	ADDQ(bits, count)
	VPADDW(stride, positions, positions)
	ADDQ(U8(32), at)
	SUBQ(U8(32), left)
	CMPQ(count, U8(mostItems))
	JGE(LabelRef("full"))
	CMPQ(left, U8(32))
	JGE(LabelRef("block"))
	JMP(LabelRef("found"))
	Label("full")
	MOVQ(U32(mostItems), count)
	Label("found")
	return count
}

// loadItems returns the first, second, third and fourth words of the items whose positions are at starts.
func loadItems(text reg.Register, starts Mem) (words [4]twin) {
	item := func(i int) Mem {
		start := GP64()
		MOVWQZX(starts.Offset(2*i), start)
		return element(text, start, 1)
	}
	var pairs [4]twin
	for i, first := range [...]int{0, 1, 4, 5} {
		for side := range pairs[i] {
			pair := ZMM()
			VMOVDQU64(item(8*side+first), pair.AsY())
			VINSERTI64X4(U8(1), item(8*side+first+2), pair, pair)
			pairs[i][side] = pair
		}
	}
	for i, unpack := range [...]func(...Op){VPUNPCKLQDQ, VPUNPCKHQDQ} {
		low, high := apply(unpack, pairs[1], pairs[0]), apply(unpack, pairs[3], pairs[2])
		words[i], words[i+2] = apply(VSHUFI64X2, U8(0b10001000), high, low), apply(VSHUFI64X2, U8(0b11011101), high, low)
	}
	return words
}

// convert returns the items as float32, given their words and their sizes in bits, with the comma.
func (r *decimalReader) convert(words [4]twin, size twin) twin {
	const lessOrEqual, greater = U8(2), U8(6)
	used, negative := twins(avx512.zero), twins(K) // used counts the bits before the fraction
	r.skip(' ', words[0], used, twins(K))
	r.skip('-', words[0], used, negative)
	whole := r.readWhole(words[0], used)

	left := apply(VPSUBUSW, r.all(8), apply(VPSUBUSW, used, size))
	emit(VPCMPUQ, lessOrEqual, r.all(8*fractionDigits), left, r.valid, r.valid)
	largest, parts := twins(avx512.zero), []twin{whole}
	for i, word := range words[:3] {
		emit(VPSHRDVQ, used, words[i+1], word)
		digits := apply(VPANDNQ, apply(VPXORQ, r.all('0'*eachByte), word), apply(VPSLLVQ, left, r.all(math.MaxUint64)))
		emit(VPMAXUB, digits, largest, largest)
		parts, left = append(parts, r.join(digits)), apply(VPSUBUSW, r.all(64), left)
	}
	excess := apply(VPSUBUSB, r.all(9*eachByte), largest)
	emit(VPTESTNMQ, excess, excess, r.valid, r.valid)
	sum := parts[3]
	for i := 2; i >= 0; i-- {
		emit(VFMADD213PD, parts[i], r.all(math.Float64bits(1e-8)), sum)
	}

	// The sum is within margin float64 steps of the truth. It rounds to the right float32 unless it
	// is as close as that to halfway between two of them.
	const rounded, halfway, margin = 1<<29 - 1, 1 << 28, 64
	emit(VPCMPUQ, greater, r.all(2*margin), apply(VPSUBQ, r.all(halfway-margin), apply(VPANDQ, r.all(rounded), sum)), r.valid, r.valid)
	emit(VPORQ, r.all(1<<63), sum, negative, sum)
	result := twins(YMM)
	emit(VCVTPD2PS, sum, result)
	return result
}

// skip passes over a character in the lanes where it comes next, and marks them in found.
func (r *decimalReader) skip(character uint64, word, used twin, found twin) {
	emit(VPCMPEQQ, r.all(character), apply(VPANDQ, r.all(0xff), apply(VPSRLVQ, used, word)), found)
	emit(VPADDQ, r.all(8), used, found, used)
}

// readWhole passes over the digits before the point or the comma, and over that, and returns their value.
func (r *decimalReader) readWhole(word, used twin) twin {
	const less = U8(1)
	digits := apply(VPXORQ, r.all('0'*eachByte), apply(VPSRLVQ, used, word))
	others := apply(VPSUBUSB, r.all(9*eachByte), digits)
	below := apply(VPANDNQ, apply(VPSUBQ, r.all(1), others), others)
	bits := apply(VPANDQ, r.all(0x78), apply(VPOPCNTQ, below))
	emit(VPCMPUQ, less, r.all(8*wholeDigits), apply(VPSUBQ, r.all(8), bits), r.valid)
	const either = '.' ^ ',' // one bit
	emit(VPCMPEQQ, r.all((','^'0')&^either), apply(VPANDQ, r.all(0xff&^either), apply(VPSRLVQ, bits, digits)), r.valid, r.valid)
	emit(VPADDQ, apply(VPADDQ, r.all(8), bits), used, used)
	return r.join(apply(VPSLLVQ, apply(VPSUBQ, bits, r.all(64)), digits))
}

// join returns the eight digits of each lane, a byte each, as a float64. It joins them by twos, fours and eights.
func (r *decimalReader) join(digits twin) twin {
	fours := apply(VPMADDWD, r.all((1<<16|100)*0x100000001), apply(VPMADDUBSW, r.all((1<<8|10)*0x0001000100010001), digits))
	return apply(VCVTQQ2PD, apply(VPADDQ, apply(VPMULUDQ, r.all(10000), fours), apply(VPSRLQ, U8(32), fours)))
}
