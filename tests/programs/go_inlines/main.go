// Spends its time in calls that are inlined two deep, below a leaf that has no frame.
package main

import "fmt"

var sum int

func square(x int) int { return x * x }

func mix(x int) int {
	return square(x) ^ square(x+sum)
}

//go:noinline
func hot() {
	for i := 0; i < 200000000; i++ {
		sum += mix(i)
	}
}

//go:noinline
func middle[T int | float64](x T) T {
	hot()
	return x + x
}

func main() { fmt.Println(middle(sum)) }
