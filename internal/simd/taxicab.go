package simd

// A Point is a query for L1 distances, which do not follow from a dot product. A Test weighs such a
// distance, from the point to what a row's coarse codes stand for, in steps.
type Point struct {
	// pairs has the point's and the axis's component for each nibble of a row, in the order of their bits.
	pairs [][2]float32
	// start takes back what the nibbles that pad a row add to its distance.
	start float32
}

// Set moves the point. The codes of rows lack their coordinate along the axis.
func (p *Point) Set(vector, axis []float32) {
	const middleOfZero = 7.5
	width := coarseWidth(len(vector))
	p.pairs, p.start = append(p.pairs[:0], make([][2]float32, 2*width)...), -middleOfZero*float32(2*width-len(vector))
	for i, x := range vector {
		at := 2 * i
		if i >= width {
			at = 2*(i-width) + 1
		}
		p.pairs[at] = [2]float32{x, axis[i]}
	}
}

// SiftsPoints reports whether these kernels take a Probe with a Point.
func (k *Kernels) SiftsPoints() bool { return k.scanTaxicab != nil }
