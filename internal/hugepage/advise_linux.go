package hugepage

import "syscall"

// advise ignores failure, which costs only speed. Go puts large arrays on page boundaries.
func advise(bytes []byte) { _ = syscall.Madvise(bytes, syscall.MADV_HUGEPAGE) }
