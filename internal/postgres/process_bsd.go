//go:build unix && !linux

package postgres

import "syscall"

// stopWithParent does nothing, since only Linux has a parent-death signal. The next start on the same folder stops the orphan.
func stopWithParent(*syscall.SysProcAttr) {}
