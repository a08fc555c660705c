package main

// A sum says what to add to each total for four float32 elements of a and b. A total is eight
// registers, of which two take these elements: totals[t] and the one after it.
type sum struct {
	name    string
	results string
	names   []string // of the results
	add     func(a, b vector, totals []vector)
}

// The registers that hold two elements of each operand as float64.
const wideA, wideB vector = 26, 27

var sums = []sum{
	{"dot", "float64", []string{"ret"}, func(a, b vector, totals []vector) {
		widened(a, b, func(half vector) { multiplyAddDoubles(totals[0]+half, wideA, wideB) })
	}},
	{"cosine", "(ab, aa, bb float64)", []string{"ab", "aa", "bb"}, func(a, b vector, totals []vector) {
		widened(a, b, func(half vector) {
			multiplyAddDoubles(totals[0]+half, wideA, wideB)
			multiplyAddDoubles(totals[1]+half, wideA, wideA)
			multiplyAddDoubles(totals[2]+half, wideB, wideB)
		})
	}},
	{"squaredL2", "float64", []string{"ret"}, func(a, b vector, totals []vector) {
		fsub(a, a, b)
		widened(a, a, func(half vector) { multiplyAddDoubles(totals[0]+half, wideA, wideA) })
	}},
	{"l1", "float64", []string{"ret"}, func(a, b vector, totals []vector) {
		fsub(a, a, b)
		fabs(a, a)
		widened(a, a, func(half vector) { addDoubles(totals[0]+half, totals[0]+half, wideA) })
	}},
}

// widened calls f for each half of a, in wideA, and of b, in wideB if it is another register.
func widened(a, b vector, f func(half vector)) {
	for half, convert := range toDoubles {
		if convert(wideA, a); b != a {
			convert(wideB, b)
		}
		f(vector(half))
	}
}

func (s sum) write() {
	const (
		a, b, n  scalar = 0, 1, 2
		x, y     vector = 24, 25
		perTotal        = lanes / 2
	)
	f := begin(s.name, "func(a, b []float32) "+s.results, 2*step)
	f.base("a", a)
	f.base("b", b)
	f.length("a", n)
	zero(0, perTotal*len(s.names))
	label("again")
	loop("line", n, lanes, func() {
		for part := range vector(parts) {
			load(x, a)
			load(y, b)
			s.add(x, y, []vector{2 * part, perTotal + 2*part, 2*perTotal + 2*part})
		}
	})
	emit("CBZ %v, fold", n)
	padTails(a, b, n)
	emit("B again")

	label("fold")
	for t, name := range s.names {
		total := vector(perTotal * t)
		for half := vector(perTotal / 2); half > 0; half /= 2 {
			for i := range half {
				addDoubles(total+i, total+i, total+i+half)
			}
		}
		addPairOfDoubles(total, total)
		emit("FMOVD F%d, %s", total, f.at(name))
	}
	emit("RET")
}

// padTails copies the last n elements of a and b to the stack, and points them there. Zeros, which
// change no total, make up a whole step.
func padTails(a, b, n scalar) {
	const padded, next scalar = 3, 4
	emit("MOVD $tails-%d(SP), %v", 2*step, padded)
	for offset := 0; offset < 2*step; offset += width {
		emit("STP (ZR, ZR), %d(%v)", offset, padded)
	}
	emit("MOVD %v, %v", padded, next)
	loop("tail", n, 1, func() {
		emit("MOVWU.P 4(%v), %v", b, spare)
		emit("MOVW %v, %d(%v)", spare, step, next)
		emit("MOVWU.P 4(%v), %v", a, spare)
		emit("MOVW.P %v, 4(%v)", spare, next)
	})
	emit("MOVD %v, %v", padded, a)
	emit("ADD $%d, %v, %v", step, padded, b)
	emit("MOVD $%d, %v", lanes, n)
}
