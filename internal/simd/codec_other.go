//go:build !amd64

package simd

func (*Decimals) split([]byte) int { return 0 }
