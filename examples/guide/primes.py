"""Counts primes by trial division."""

import math


def is_prime(number: int) -> bool:
    for divisor in range(2, math.isqrt(number) + 1):
        if number % divisor == 0:
            return False
    return True


def count_primes(limit: int) -> int:
    return sum(map(is_prime, range(2, limit)))


print(count_primes(200_000), "primes")
