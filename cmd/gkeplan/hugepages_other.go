//go:build !linux

package main

// preferHugePages has nothing to ask for outside Linux.
func preferHugePages(int) {}
