// Spends its time in one method, which the JIT compiles.
public class Primes {
  static boolean isPrime(int number) {
    for (int divisor = 2; divisor * divisor <= number; ++divisor) {
      if (number % divisor == 0) return false;
    }
    return true;
  }

  public static void main(String[] words) {
    int count = 0;
    for (int number = 2; number < 4000000; ++number) count += isPrime(number) ? 1 : 0;
    System.out.println(count);
  }
}
