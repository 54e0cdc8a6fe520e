// Spends its time in one method, which the JIT compiles.
class Calc {
  static long Sum(long count) {
    long sum = 0;
    for (long number = 0; number < count; ++number) sum += number % 7;
    return sum;
  }

  static void Main() {
    for (int round = 0; round < 300; ++round) Sum(1000000);
  }
}
