// SPDX-License-Identifier: GPL-2.0-or-later

// main calls mid calls leaf, a hot loop with no frame of its own that uses an inlined helper.
package main

var sink uint64

func helper(value uint64) uint64 {
	return (value*6364136223846793005 + 1) ^ (value >> 29)
}

//go:noinline
func leaf() {
	value := sink
	for i := 0; i < 300000; i++ {
		value = helper(value)
	}
	sink = value
}

//go:noinline
func mid() {
	leaf()
	sink++
}

func main() {
	for i := 0; i < 300; i++ {
		mid()
	}
}
