import java.util.concurrent.locks.LockSupport;
import jdk.jfr.Recording;

// Computes, allocates, parks and waits for a monitor. Another recording starts a new chunk.
public class Busy {
  static final Object monitor = new Object();
  static volatile Object kept;

  static long compute(long sum) {
    for (int i = 0; i < 1_000_000; i++) sum = sum * 31 + i;
    kept = new long[20_000];
    return sum;
  }

  static void enter() {
    synchronized (monitor) {
      kept = null;
    }
  }

  static void nap() {
    for (long end = System.nanoTime() + 100_000_000; System.nanoTime() < end; ) {
      LockSupport.parkNanos(100_000_000);
    }
  }

  public static void main(String[] arguments) throws Exception {
    Thread waiter = new Thread(Busy::enter, "waiter");
    synchronized (monitor) {
      waiter.start();
      while (waiter.getState() != Thread.State.BLOCKED) Thread.yield();
      nap();
    }
    waiter.join();
    long sum = 0;
    for (int round = 0; round < 2; round++) {
      try (Recording another = new Recording()) {
        another.start();
        for (int i = 0; i < 250; i++) sum = compute(sum);
      }
    }
    System.out.println(sum);
  }
}
