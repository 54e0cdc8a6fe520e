// Writes a CPU profile of itself. mix is too large to be inlined unless a profile shows it hot.
package main

import (
	"context"
	"os"
	"runtime/pprof"
	"time"
)

func mix(x uint64) uint64 {
	for i := 0; i < 50; i++ {
		x = x*6364136223846793005 + x>>7 ^ x<<3 + x>>11 ^ x<<5 + x>>13 ^ x<<9 + x>>17 ^ x<<19
		x = x*2862933555777941757 + x>>6 ^ x<<2 + x>>10 ^ x<<4 + x>>12 ^ x<<8 + x>>16 ^ x<<18
		x = x*3935559000370003845 + x>>5 ^ x<<1 + x>>21 ^ x<<6 + x>>23 ^ x<<7 + x>>27 ^ x<<29
	}
	return x
}

var sink uint64

func work(context.Context) {
	for start := time.Now(); time.Since(start) < 400*time.Millisecond; {
		for i := 0; i < 1000; i++ {
			sink = mix(sink + 1)
		}
	}
}

func main() {
	pprof.StartCPUProfile(os.Stdout)
	pprof.Do(context.Background(), pprof.Labels("tenant", "blue"), work)
	pprof.StopCPUProfile()
}
