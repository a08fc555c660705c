package main

// The registers that the kernels on codes share. Those below scratch hold dot products.
const (
	scratch  vector = parts // the first of eight
	lowMask         = scratch + 8
	laneBits        = lowMask + 1 // 1, 2, 4 and 8
	bias            = lowMask + 2
)

// The registers that hold the fields of simd.Test, in its order.
const (
	testDot vector = bias + 1 + iota
	testLoss
	testAlong
	testAcross
	testNorm
	testGap
	testOrigin
	testConstant
)

// statsSize is the bytes of statistics after a block's codes: three steps, as in simd.Planes.
const statsSize = 3 * step

// addNibbles adds the products of the next register of codes with the two halves of a query.
func addNibbles(sum vector, codes scalar, queryLow, queryHigh vector) {
	const low, high = scratch + 2, scratch + 3
	load(high, codes)
	and(low, high, lowMask)
	emit("VUSHR $4, %v.B16, %v.B16", high, high)
	addByteProducts(sum, low, queryLow)
	addByteProducts(sum, high, queryHigh)
}

func loadTest(f frame) {
	emit("MOVD %s, %v", f.at("test"), spare)
	for weight := testDot; weight <= testConstant; weight++ {
		loadEverywhere(weight, spare)
	}
	setLanes(laneBits, [4]uint32{1, 2, 4, 8})
}

// testBlock sets a bit of mask for each of the block's dot products that passes, and stores its estimate.
func testBlock(stats, estimates, mask scalar) {
	emit("MOVD ZR, %v", mask)
	for part := range vector(parts) {
		total := reach(part, stats, estimates, width*int(part))
		belowZero(total, total)
		andNot(total, laneBits, total)
		sumAcross(total, total)
		emit("VMOV %v.S[0], %v", total, spare)
		emit("ORR %v<<%d, %v", spare, 4*part, mask)
	}
}

// reach mirrors simd.Test.estimate and simd.passes, operation for operation.
func reach(dot vector, stats, estimates scalar, offset int) vector {
	const factor, along, across, loss, total, term, gap = scratch, scratch + 1, scratch + 2, scratch + 3, scratch + 4, scratch + 5, scratch + 6
	for i, stat := range []vector{factor, along, across} {
		emit("FMOVQ %d(%v), F%d", i*step+offset, stats, stat)
	}
	weigh := func(weight, value vector) {
		fmul(term, weight, value)
		fadd(total, total, term)
	}
	or(total, testConstant, testConstant)
	weigh(testAlong, along)
	weigh(testAcross, across)
	fsub(gap, testOrigin, along)
	fmul(across, across, across)
	for _, v := range []vector{along, gap} {
		fmul(v, v, v)
		fadd(v, v, across)
	}
	fsqrt(along, along)
	weigh(testNorm, along)
	weigh(testGap, gap)

	emit("VSHL $16, %v.S4, %v.S4", factor, loss)
	emit("VUSHR $16, %v.S4, %v.S4", factor, factor)
	emit("VSHL $16, %v.S4, %v.S4", factor, factor)
	fmul(total, total, factor)
	toFloat(dot, dot)
	weigh(testDot, dot)
	store(total, estimates)
	weigh(testLoss, loss)
	return total
}

func scanBlocks() {
	const at, estimates, passed, blocks, low, high, n, mask scalar = 0, 1, 2, 3, 4, 5, 6, 7
	f := begin("scanBlocks", "func(blocks []byte, low, high []int8, bias int32, test *[8]float32, estimates []float32, passed []uint16)", 0)
	f.base("blocks", at)
	f.base("estimates", estimates)
	f.base("passed", passed)
	f.length("passed", blocks)
	f.broadcast("bias", bias)
	constant(lowMask, 0x0f0f0f0f)
	loadTest(f)
	loop("block", blocks, 1, func() {
		f.base("low", low)
		f.base("high", high)
		f.length("low", n)
		zero(0, parts)
		loop("line", n, 4, func() {
			loadEverywhere(scratch, low)
			loadEverywhere(scratch+1, high)
			for sum := range vector(parts) {
				addNibbles(sum, at, scratch, scratch+1)
			}
		})
		for dot := range vector(parts) {
			emit("VSHL $5, %v.S4, %v.S4", dot, dot)
			add(dot, dot, bias)
		}
		testBlock(at, estimates, mask)
		emit("MOVH.P %v, 2(%v)", mask, passed)
		emit("ADD $%d, %v", statsSize, at)
	})
	emit("RET")
}

// bitSums repeats a group of bits in a register, whose 64-bit lanes then each pick one bit of every
// byte, as 0 or −1.
func bitSums() {
	const (
		plane, rows, count, sums, row, groups, codes, n scalar = 0, 1, 2, 3, 4, 5, 6, 7
		masks, repeated, picked, query                  vector = parts, 2 * parts, 2*parts + 1, 2*parts + 2
	)
	f := begin("bitSums", "func(plane []byte, codes []int8, rows, sums []int32)", 0)
	f.base("plane", plane)
	f.base("rows", rows)
	f.base("sums", sums)
	f.length("sums", count)
	for part := range vector(parts) {
		even, odd := uint32(0x01010101)<<(2*part), uint32(0x02020202)<<(2*part)
		setLanes(masks+part, [4]uint32{even, even, odd, odd})
	}
	loop("row", count, 1, func() {
		f.base("codes", codes)
		f.length("codes", n)
		emit("LSR $3, %v", n)
		emit("MOVW.P 4(%v), %v", rows, row)
		emit("MADD %v, %v, %v, %v", n, plane, row, groups)
		zero(0, parts)
		loop("group", n, step/8, func() {
			emit("VLD1R.P 8(%v), [%v.D2]", groups, repeated)
			for sum := range vector(parts) {
				load(query, codes)
				anyInCommon(picked, repeated, masks+sum)
				addByteProducts(sum, picked, query)
			}
		})
		for sum := vector(1); sum < parts; sum++ {
			add(0, 0, sum)
		}
		sumAcross(0, 0)
		emit("VMOV V0.S[0], %v", spare)
		emit("NEG %v, %v", spare, spare)
		emit("MOVW.P %v, 4(%v)", spare, sums)
	})
	emit("RET")
}
