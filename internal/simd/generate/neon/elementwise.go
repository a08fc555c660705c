package main

// As in package simd.
const (
	fractionBits = 5
	finePlanes   = 4
)

func subtract() {
	const (
		dst, a, b, n          scalar = 0, 1, 2, 3
		x, y, factor, largest vector = 0, 1, 2, 3
	)
	f := begin("subtract", "func(dst, a, b []float32, factor float32) float32", 0)
	f.base("dst", dst)
	f.base("a", a)
	f.base("b", b)
	f.length("dst", n)
	f.broadcast("factor", factor)
	zero(largest, 1)
	loop("part", n, width/4, func() {
		load(x, a)
		load(y, b)
		fmul(y, y, factor)
		fsub(x, x, y)
		store(x, dst)
		fabs(x, x)
		unsignedMax(largest, largest, x)
	})
	maxAcross(largest, largest)
	f.store32(largest, "ret")
	emit("RET")
}

// quantize finds the distance to the middle of each cell from that in the cell twice as wide, whose two
// halves mirror each other.
func quantize() {
	const (
		precisions                 = 1 + finePlanes
		codes, values, n    scalar = 0, 1, 2
		factor, inCell, gap vector = parts, parts + 1, parts + 2
		middles, totals     vector = parts + 3, parts + 3 + precisions
	)
	f := begin("quantize", "func(codes []int8, values []float32, factor float32) (squares [5]int32)", 0)
	f.base("codes", codes)
	f.base("values", values)
	f.length("values", n)
	f.broadcast("factor", factor)
	constant(inCell, 1<<(fractionBits+finePlanes)-1)
	for known := range vector(precisions) {
		constant(middles+known, 1<<(fractionBits+finePlanes-1-known))
	}
	zero(totals, precisions)
	loop("line", n, lanes, func() {
		for fixed := range vector(parts) {
			load(fixed, values)
			fmul(fixed, fixed, factor)
			toWhole(fixed, fixed)
			add(fixed, fixed, middles+finePlanes)
			and(gap, fixed, inCell)
			for known := range vector(precisions) {
				sub(gap, gap, middles+known)
				abs(gap, gap)
				multiplyAdd(totals+known, gap, gap)
			}
			shiftRightSigned(fixed, fractionBits)
		}
		evenHalves(0, 0, 1)
		evenHalves(2, 2, 3)
		evenBytes(0, 0, 2)
		store(0, codes)
	})
	for known := range vector(precisions) {
		sumAcross(totals+known, totals+known)
		emit("FMOVS F%d, squares_%d+%d(FP)", totals+known, known, f["squares"]+4*int64(known))
	}
	emit("RET")
}

func prefetchEach() {
	const addresses, n, address scalar = 0, 1, 2
	f := begin("prefetchEach", "func(addresses []uintptr)", 0)
	f.base("addresses", addresses)
	f.length("addresses", n)
	loop("address", n, 1, func() {
		emit("MOVD.P 8(%v), %v", addresses, address)
		emit("PRFM (%v), PLDL2KEEP", address)
	})
	emit("RET")
}

func prefetch() {
	const bytes, n scalar = 0, 1
	f := begin("prefetch", "func(bytes []byte)", 0)
	f.base("bytes", bytes)
	f.length("bytes", n)
	emit("ADD $%d, %v", step-1, n)
	loop("line", n, step, func() {
		emit("PRFM (%v), PLDL1KEEP", bytes)
		emit("ADD $%d, %v", step, bytes)
	})
	emit("RET")
}

func read() {
	const (
		values, n, result scalar = 0, 1, 2
		x, seen           vector = 0, 1
	)
	f := begin("read", "func(values []float32) uint32", 0)
	f.base("values", values)
	f.length("values", n)
	zero(seen, 1)
	loop("line", n, lanes, func() {
		for range parts {
			load(x, values)
			or(seen, seen, x)
		}
	})
	emit("MOVD ZR, %v", result)
	for lane := range width / 4 {
		emit("VMOV %v.S[%d], %v", seen, lane, spare)
		emit("ORR %v, %v", spare, result)
	}
	emit("MOVW %v, %s", result, f.at("ret"))
	emit("RET")
}

// convert emits a kernel whose every turn takes a register of halves from or to two of floats.
func convert(name, signature string, turn func(dst, src scalar, halves, floats vector)) {
	const dst, src, n scalar = 0, 1, 2
	f := begin(name, signature, 0)
	f.base("dst", dst)
	f.base("src", src)
	f.length("src", n)
	loop("part", n, width/2, func() { turn(dst, src, 0, 1) })
	emit("RET")
}

func widen() {
	convert("widen", "func(dst []float32, src []uint16)", func(dst, src scalar, halves, floats vector) {
		load(halves, src)
		for _, half := range fromHalves {
			half(floats, halves)
			store(floats, dst)
		}
	})
}

func narrow() {
	convert("narrow", "func(dst []uint16, src []float32)", func(dst, src scalar, halves, floats vector) {
		for _, half := range toHalves {
			load(floats, src)
			half(halves, floats)
		}
		store(halves, dst)
	})
}

func signs() {
	const (
		packed, values, n scalar = 0, 1, 2
		x, bits           vector = 0, 2 // two registers each
	)
	f := begin("signs", "func(packed []byte, values []float32)", 0)
	f.base("packed", packed)
	f.base("values", values)
	f.length("values", n)
	setLanes(bits, [4]uint32{128, 64, 32, 16})
	setLanes(bits+1, [4]uint32{8, 4, 2, 1})
	loop("byte", n, 8, func() {
		for half := range vector(2) {
			load(x+half, values)
			aboveZero(x+half, x+half)
			and(x+half, x+half, bits+half)
		}
		or(x, x, x+1)
		sumAcross(x, x)
		emit("VST1.P %v.B[0], 1(%v)", x, packed)
	})
	emit("RET")
}

func overlaps() {
	const (
		counts, rows, row, stride, a, b, n scalar = 0, 1, 2, 3, 4, 5, 6
		x, y, bits, ones, both, either     vector = 0, 1, 2, 3, 4, 5
	)
	f := begin("overlaps", "func(counts [][2]uint32, rows string, stride int, query string)", 0)
	f.base("counts", counts)
	f.length("counts", rows)
	f.base("rows", row)
	emit("MOVD %s, %v", f.at("stride"), stride)
	constant(ones, 0x01010101)
	count := func() {
		for i, combine := range []instruction{and, or} {
			combine(bits, x, y)
			countBits(bits, bits)
			addByteProducts(both+vector(i), bits, ones)
		}
	}
	loop("row", rows, 1, func() {
		emit("MOVD %v, %v", row, a)
		f.base("query", b)
		f.length("query", n)
		zero(both, 2)
		loop("part", n, width, func() {
			load(x, a)
			load(y, b)
			count()
		})
		loop("word", n, 4, func() {
			emit("FMOVS.P 4(%v), F%d", a, x)
			emit("FMOVS.P 4(%v), F%d", b, y)
			count()
		})
		for _, total := range []vector{both, either} {
			sumAcross(total, total)
			emit("FMOVS.P F%d, 4(%v)", total, counts)
		}
		emit("ADD %v, %v", stride, row)
	})
	emit("RET")
}
