// Package ramdisk keeps the temporary files of tests in memory, where a killed process leaves them as on a disk.
package ramdisk

import (
	"flag"
	"os"
	"syscall"
)

// Use points TMPDIR at memory, for this process and its children. Call it from TestMain. It does nothing if
// TMPDIR is set, if there is little room, as in most containers, or for benchmarks, which measure the disk.
func Use() {
	const dir, needed, writable = "/dev/shm", 4 << 30, 2
	flag.Parse()
	var fs syscall.Statfs_t
	if os.Getenv("TMPDIR") != "" || flag.Lookup("test.bench").Value.String() != "" || syscall.Statfs(dir, &fs) != nil {
		return
	}
	// Tests also build programs there, and run them.
	if fs.Bavail*uint64(fs.Bsize) >= needed && fs.Flags&syscall.MS_NOEXEC == 0 && syscall.Access(dir, writable) == nil {
		_ = os.Setenv("TMPDIR", dir) // the name is valid
	}
}
