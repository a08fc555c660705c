package simd

// Signs returns a bit for each value, set if it is positive, from the high bit of each byte down.
func (k *Kernels) Signs(values []float32) []byte {
	packed, n := make([]byte, (len(values)+7)/8), len(values)&^(lanes-1)
	k.signs(packed, values[:n])
	signsGo(packed[n/8:], values[n:])
	return packed
}

func signsGo(packed []byte, values []float32) {
	for i, x := range values {
		if x > 0 {
			packed[i/8] |= 0x80 >> (i % 8)
		}
	}
}
