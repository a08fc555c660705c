//go:build !amd64

package simd

func accelerated() []*Kernels { return nil }
