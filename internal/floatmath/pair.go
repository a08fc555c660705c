// Package floatmath computes elementary functions on float64 to the last bit. Package math may be
// one bit out, which shows in printed results: it gives log10(1000) as 2.9999999999999996.
//
// Exp, Log, Pow and the circular functions carry about 70 bits and round once, so they are correctly
// rounded for all but about one argument in 100,000. The others are built from those by the usual
// formulas of C libraries, and so repeat the rounding of the library under PostgreSQL.
//
// Invariant: arithmetic on pairs spells out each fused multiply-add, so it rounds alike on every CPU.
package floatmath

import "math"

// pair is the unevaluated sum hi + lo, of which hi is the rounded value.
type pair struct{ hi, lo float64 }

func exactSum(a, b float64) pair {
	sum := a + b
	fromB := sum - a
	return pair{sum, (a - (sum - fromB)) + (b - fromB)}
}

func exactProduct(a, b float64) pair {
	product := float64(a * b)
	return pair{product, math.FMA(a, b, -product)}
}

// normalized needs |hi| ≥ |lo|.
func normalized(hi, lo float64) pair {
	sum := hi + lo
	return pair{sum, lo - (sum - hi)}
}

func single(x float64) pair { return pair{hi: x} }

func (p pair) neg() pair { return pair{-p.hi, -p.lo} }

func (p pair) abs() pair {
	if p.hi < 0 {
		return p.neg()
	}
	return p
}

func (p pair) add(q pair) pair {
	sum := exactSum(p.hi, q.hi)
	return normalized(sum.hi, sum.lo+(p.lo+q.lo))
}

func (p pair) mul(q pair) pair {
	product := exactProduct(p.hi, q.hi)
	return normalized(product.hi, math.FMA(p.hi, q.lo, math.FMA(p.lo, q.hi, product.lo)))
}

func (p pair) div(q pair) pair {
	quotient := p.hi / q.hi
	return normalized(quotient, p.add(q.mul(single(-quotient))).hi/q.hi)
}

func (p pair) sqrt() pair {
	root := math.Sqrt(p.hi)
	return normalized(root, p.add(exactProduct(root, -root)).hi/(2*root))
}

// inverseFactorials holds 1/n!.
var inverseFactorials = func() (table [26]pair) {
	table[0] = single(1)
	for n := 1; n < len(table); n++ {
		table[n] = table[n-1].div(single(float64(n)))
	}
	return table
}()
