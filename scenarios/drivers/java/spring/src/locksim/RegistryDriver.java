package locksim;

import java.io.IOException;
import java.time.Duration;
import java.util.ConcurrentModificationException;
import java.util.concurrent.TimeUnit;
import org.springframework.integration.redis.util.RedisLockRegistry;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/**
 * Spring Integration's RedisLockRegistry, with a scheduler to renew its locks. Its keys are
 * REGISTRY:NAME, so the scenario's key-prefix names the registry and ends in a colon.
 */
public final class RegistryDriver implements Library {
  private final RedisLockRegistry registry;
  private final boolean renews;

  private RegistryDriver(Settings settings) {
    String prefix = settings.keyPrefix();
    if (!prefix.matches(".+:")) {
      throw new IllegalArgumentException("key-prefix must be a registry's name and a colon");
    }
    renews = settings.renewsEveryThird();
    registry =
        new RedisLockRegistry(
            Connections.open(settings),
            prefix.substring(0, prefix.length() - 1),
            Duration.ofMillis(settings.leaseMs()));
    registry.setIdleBetweenTries(Duration.ofMillis(settings.retryEveryMs()));
    if (renews) {
      var scheduler = new ThreadPoolTaskScheduler();
      scheduler.initialize();
      registry.setRenewalTaskScheduler(scheduler);
    }
  }

  public static void main(String[] args) throws IOException {
    Protocol.serve(RegistryDriver::new);
  }

  @Override
  public Reply acquire(Call call) throws InterruptedException {
    boolean granted = registry.obtain(call.lock()).tryLock(call.waitMs(), TimeUnit.MILLISECONDS);
    return granted ? Reply.granted(null, renews) : Reply.REFUSED;
  }

  @Override
  public Reply extend(Call call) {
    try {
      registry.renewLock(call.lock());
      return Reply.OK;
    } catch (IllegalStateException e) {
      return Reply.NOT_OWNER;
    }
  }

  @Override
  public Reply release(Call call) {
    try {
      registry.obtain(call.lock()).unlock();
      return Reply.OK;
    } catch (ConcurrentModificationException | IllegalStateException e) {
      return Reply.NOT_OWNER;
    }
  }
}
