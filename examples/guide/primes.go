// Counts primes by trial division.
package main

import "fmt"

func isPrime(number int) bool {
	for divisor := 2; divisor*divisor <= number; divisor++ {
		if number%divisor == 0 {
			return false
		}
	}
	return true
}

func main() {
	count := 0
	for number := 2; number < 2_000_000; number++ {
		if isPrime(number) {
			count++
		}
	}
	fmt.Println(count, "primes")
}
