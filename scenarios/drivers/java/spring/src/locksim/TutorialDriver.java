package locksim;

import java.io.IOException;
import java.time.Duration;
import org.springframework.data.redis.core.StringRedisTemplate;

/**
 * The hand-written lock that Spring Boot tutorials teach, faults included: release and extend check
 * the owner in one command and act in another, the owner id repeats across processes, and nothing
 * renews the lease. Test it; don't deploy it.
 */
public final class TutorialDriver implements Library {
  private final StringRedisTemplate redis;
  private final Duration lease;
  private final long retryEveryMs;

  private TutorialDriver(Settings settings) {
    redis = new StringRedisTemplate(Connections.open(settings));
    lease = Duration.ofMillis(settings.leaseMs());
    retryEveryMs = settings.retryEveryMs();
  }

  public static void main(String[] args) throws IOException {
    Protocol.serve(TutorialDriver::new);
  }

  @Override
  public Reply acquire(Call call) throws InterruptedException {
    if (call.depth() > 0) {
      return Reply.UNSUPPORTED;
    }
    long startNs = System.nanoTime();
    while (!Boolean.TRUE.equals(redis.opsForValue().setIfAbsent(call.key(), owner(), lease))) {
      if (Duration.ofNanos(System.nanoTime() - startNs).toMillis() >= call.waitMs()) {
        return Reply.REFUSED;
      }
      Thread.sleep(retryEveryMs);
    }
    return Reply.granted(null, false);
  }

  @Override
  public Reply extend(Call call) {
    if (!owner().equals(redis.opsForValue().get(call.key()))) {
      return Reply.NOT_OWNER;
    }
    redis.expire(call.key(), lease);
    return Reply.OK;
  }

  @Override
  public Reply release(Call call) {
    if (!owner().equals(redis.opsForValue().get(call.key()))) {
      return Reply.NOT_OWNER;
    }
    redis.delete(call.key());
    return Reply.OK;
  }

  @SuppressWarnings("deprecation") // Its successor, threadId(), needs Java 19.
  private static String owner() {
    return String.valueOf(Thread.currentThread().getId());
  }
}
