import java.util.Random;
import java.util.concurrent.locks.LockSupport;

// Threads that compute, allocate and park below ever new chains of calls, as a large service does.
public class ManyStacks {
  static volatile Object kept;

  static long step(Random random, int depth) {
    if (depth == 0) return work(random);
    switch (random.nextInt(depth % 8 == 0 ? 4 : 1)) {
      case 0: return parse(random, depth - 1);
      case 1: return query(random, depth - 1);
      case 2: return render(random, depth - 1);
      default: return send(random, depth - 1);
    }
  }

  static long parse(Random random, int depth) { return step(random, depth) + 1; }
  static long query(Random random, int depth) { return step(random, depth) * 3; }
  static long render(Random random, int depth) { return step(random, depth) ^ 5; }
  static long send(Random random, int depth) { return step(random, depth) - 7; }

  static long work(Random random) {
    long sum = 0;
    for (int i = 0; i < 20_000; i++) sum = sum * 31 + i;
    kept = new byte[4096];
    if (random.nextInt(8) == 0) LockSupport.parkNanos(1);
    return sum;
  }

  public static void main(String[] arguments) {
    for (int number = 0; number < 4; number++) {
      Random random = new Random(number);
      new Thread(() -> {
        while (true) kept = step(random, 8 + random.nextInt(40));
      }).start();
    }
  }
}
