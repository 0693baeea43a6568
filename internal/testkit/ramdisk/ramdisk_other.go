//go:build !linux

// Package ramdisk keeps the temporary files of tests in memory, where a killed process leaves them as on a disk.
package ramdisk

// Use does nothing here: only Linux has a folder in memory by default.
func Use() {}
