import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.atomic.LongAdder;
import org.redisson.Redisson;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** Redisson's plain RLock, with default settings, as a contestant. See contestant.h. */
public final class RedissonContestant {
  private final RedissonClient redisson;
  private final RLock shared;

  private RedissonContestant(String port) {
    Config config = new Config();
    config.useSingleServer().setAddress("redis://127.0.0.1:" + port);
    redisson = Redisson.create(config);
    shared = redisson.getLock("shared");
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    var contestant = new RedissonContestant(args[0]);
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      System.out.println(contestant.obey(line.split(" ")));
    }
    System.exit(0);
  }

  private long obey(String[] words) throws InterruptedException {
    return switch (words[0]) {
      case "cycles" -> cyclesPerSecond(Integer.parseInt(words[1]), Long.parseLong(words[2]));
      case "hold" -> hold(Integer.parseInt(words[1]));
      case "lock" -> {
        shared.lock();
        yield System.nanoTime();
      }
      default -> {
        long startNs = System.nanoTime();
        shared.unlock();
        yield startNs;
      }
    };
  }

  private long cyclesPerSecond(int count, long durationMs) throws InterruptedException {
    var cycles = new LongAdder();
    var threads = new Thread[count];
    long startNs = System.nanoTime();
    for (int i = 0; i < count; i++) {
      RLock lock = redisson.getLock("cycle-" + i);
      threads[i] = new Thread(() -> cycle(lock, startNs + durationMs * 1_000_000, cycles));
      threads[i].start();
    }
    for (Thread thread : threads) {
      thread.join();
    }
    return cycles.sum() * 1_000_000_000 / (System.nanoTime() - startNs);
  }

  private static void cycle(RLock lock, long endNs, LongAdder cycles) {
    for (; System.nanoTime() < endNs; cycles.increment()) {
      lock.lock();
      lock.unlock();
    }
  }

  private long hold(int count) {
    long beforeBytes = liveBytes();
    for (int i = 0; i < count; i++) {
      redisson.getLock("order-" + i).lock();
    }
    return liveBytes() - beforeBytes;
  }

  private static long liveBytes() {
    System.gc();
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }
}
