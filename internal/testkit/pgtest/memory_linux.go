package pgtest

import "syscall"

// memoryDir returns a folder that is backed by memory, or "" if there is too little, as in most containers.
func memoryDir() string {
	const dir, needed, writable = "/dev/shm", 4 << 30, 2
	var room syscall.Statfs_t
	if syscall.Statfs(dir, &room) != nil || room.Bavail*uint64(room.Bsize) < needed || syscall.Access(dir, writable) != nil {
		return ""
	}
	return dir
}
