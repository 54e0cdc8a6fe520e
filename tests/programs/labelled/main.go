// Writes a CPU profile and a heap profile with recursion, inlining, generics and labels.
package main

import (
	"context"
	"os"
	"runtime"
	"runtime/pprof"
	"sort"
	"time"
)

var kept [][]int

func scramble(x int) int { return x*1103515245 + 12345 }

func fill[T ~int](size int) []T {
	values := make([]T, size)
	for i := range values {
		values[i] = T(scramble(i) % 9973)
	}
	return values
}

func descend(depth int) int {
	if depth == 0 {
		values := fill[int](2000)
		sort.Ints(values)
		kept = append(kept[len(kept)/2:], values)
		return values[0]
	}
	return bounce(depth-1) + scramble(depth)
}

//go:noinline
func bounce(depth int) int { return descend(depth) + len(fill[int](300)) }

func create(path string) *os.File {
	file, err := os.Create(path)
	if err != nil {
		panic(err)
	}
	return file
}

func main() {
	pprof.StartCPUProfile(create(os.Args[1]))
	for depth, tenant := range []string{"red", "blue"} {
		pprof.Do(context.Background(), pprof.Labels("tenant", tenant), func(context.Context) {
			for start := time.Now(); time.Since(start) < 400*time.Millisecond; {
				descend(depth*4 + 1)
			}
		})
	}
	pprof.StopCPUProfile()
	runtime.GC()
	pprof.WriteHeapProfile(create(os.Args[2]))
}
