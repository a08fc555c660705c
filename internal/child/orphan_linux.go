package child

import "syscall"

// diesWithParent covers SIGKILL, which cannot be forwarded.
func diesWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
