//go:build unix && !linux

package postgres

import "syscall"

// stopWithParent has no means here. The next start on the same folder stops the orphan.
func stopWithParent(*syscall.SysProcAttr) {}
