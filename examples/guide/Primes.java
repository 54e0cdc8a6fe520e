// Counts primes by trial division.
public class Primes {
  static boolean isPrime(int number) {
    for (int divisor = 2; divisor * divisor <= number; divisor++) {
      if (number % divisor == 0) return false;
    }
    return true;
  }

  public static void main(String[] arguments) {
    int count = 0;
    for (int number = 2; number < 3_000_000; number++) {
      if (isPrime(number)) count++;
    }
    System.out.println(count + " primes");
  }
}
