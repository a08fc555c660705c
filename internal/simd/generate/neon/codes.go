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
	testScale
	testLoss
	testAlong
	testAcross
	testNorm
	testGap
	testOrigin
	testConstant
)

// statsSize is the bytes of statistics after a block's codes: a step for each field of simd.Stats.
const statsSize = 4 * step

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

// testBlock sets a bit of mask for each of the block's dot products that passes.
func testBlock(stats, mask scalar) {
	emit("MOVD ZR, %v", mask)
	for part := range vector(parts) {
		total := reach(part, stats, width*int(part))
		belowZero(total, total)
		andNot(total, laneBits, total)
		sumAcross(total, total)
		emit("VMOV %v.S[0], %v", total, spare)
		emit("ORR %v<<%d, %v", spare, 4*part, mask)
	}
}

// reach mirrors the sum in simd.Test.passes, operation for operation.
func reach(dot vector, stats scalar, offset int) vector {
	const scale, loss, along, across, total, term, gap = scratch, scratch + 1, scratch + 2, scratch + 3, scratch + 4, scratch + 5, scratch + 6
	for i, stat := range []vector{scale, loss, along, across} {
		emit("FMOVQ %d(%v), F%d", i*step+offset, stats, stat)
	}
	weigh := func(weight, value vector) {
		fmul(term, weight, value)
		fadd(total, total, term)
	}
	or(total, testConstant, testConstant)
	toFloat(dot, dot)
	fmul(dot, dot, scale)
	for i, value := range []vector{dot, scale, loss, along, across} {
		weigh(testDot+vector(i), value)
	}
	fsub(gap, testOrigin, along)
	fmul(across, across, across)
	for _, v := range []vector{along, gap} {
		fmul(v, v, v)
		fadd(v, v, across)
	}
	fsqrt(along, along)
	weigh(testNorm, along)
	weigh(testGap, gap)
	return total
}

func scanBlocks() {
	const at, dots, passed, blocks, low, high, n, mask scalar = 0, 1, 2, 3, 4, 5, 6, 7
	f := begin("scanBlocks", "func(blocks []byte, low, high []int8, bias int32, test *[9]float32, dots []int32, passed []uint16)", 0)
	f.base("blocks", at)
	f.base("dots", dots)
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
			store(dot, dots)
		}
		testBlock(at, mask)
		emit("MOVH.P %v, 2(%v)", mask, passed)
		emit("ADD $%d, %v", statsSize, at)
	})
	emit("RET")
}

func retest() {
	const stats, dots, passed, blocks, codeBytes, before, mask scalar = 0, 1, 2, 3, 4, 5, 6
	f := begin("retest", "func(blocks []byte, width int, test *[9]float32, dots []int32, passed []uint16)", 0)
	f.base("blocks", stats)
	f.base("dots", dots)
	f.base("passed", passed)
	f.length("passed", blocks)
	emit("MOVD %s, %v", f.at("width"), codeBytes)
	loadTest(f)
	loop("block", blocks, 1, func() {
		emit("ADD %v<<4, %v", codeBytes, stats)
		for dot := range vector(parts) {
			load(dot, dots)
		}
		emit("MOVHU.P 2(%v), %v", passed, before)
		emit("CBZ %v, next", before)
		testBlock(stats, mask)
		emit("AND %v, %v", before, mask)
		emit("MOVH %v, -2(%v)", mask, passed)
		label("next")
		emit("ADD $%d, %v", statsSize, stats)
	})
	emit("RET")
}

func rowDots() {
	const (
		plane, rows, count, dots, addend, row, codes, low, high, n, dot scalar = 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10
		sum                                                             vector = 0
	)
	f := begin("rowDots", "func(plane []byte, low, high []int8, bias int32, rows, dots []int32)", 0)
	f.base("plane", plane)
	f.base("rows", rows)
	f.length("rows", count)
	f.base("dots", dots)
	emit("MOVW %s, %v", f.at("bias"), addend)
	constant(lowMask, 0x0f0f0f0f)
	loop("row", count, 1, func() {
		f.base("low", low)
		f.base("high", high)
		f.length("low", n)
		emit("MOVW.P 4(%v), %v", rows, row)
		emit("MADD %v, %v, %v, %v", n, plane, row, codes)
		emit("ADD $%d, %v // past its end, the query is zeros", width-1, n)
		zero(sum, 1)
		loop("part", n, width, func() {
			load(scratch, low)
			load(scratch+1, high)
			addNibbles(sum, codes, scratch, scratch+1)
		})
		sumAcross(sum, sum)
		emit("VMOV %v.S[0], %v", sum, spare)
		emit("MOVW (%v)(%v<<2), %v", dots, row, dot)
		emit("ADD %v<<1, %v", spare, dot)
		emit("ADD %v, %v", addend, dot)
		emit("MOVW %v, (%v)(%v<<2)", dot, dots, row)
	})
	emit("RET")
}
