package simd

import "github.com/klauspost/cpuid/v2"

var readsDecimals = Best.Name == "avx512" && cpuid.CPU.Supports(cpuid.AVX512VBMI2, cpuid.AVX512VPOPCNTDQ)

// split calls its kernel directly, and not through Kernels, so that d can stay on the stack.
func (d *Decimals) split(text []byte) int {
	if !readsDecimals {
		return 0
	}
	clear(d.starts[:])
	return decimalsAVX512(text, &d.starts[0], &d.values[0], &d.read)
}
