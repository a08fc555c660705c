//go:build !amd64 && !arm64

package simd

func accelerated() []*Kernels { return nil }

func prefetchEach([]uintptr) {}
