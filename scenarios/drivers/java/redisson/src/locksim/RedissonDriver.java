package locksim;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.util.List;
import org.redisson.Redisson;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.config.BaseConfig;
import org.redisson.config.Config;

/**
 * Redisson's RLock, or its RFencedLock with {@code options: {fenced: true}}. A fixed lease is
 * passed to tryLock, which turns the watchdog off.
 */
public final class RedissonDriver implements Library {
  private static final long WATCHDOG = -1;

  private final RedissonClient redisson;
  private final long leaseMs;
  private final boolean fenced;

  private RedissonDriver(Settings settings) {
    leaseMs = settings.renewsEveryThird() ? WATCHDOG : settings.leaseMs();
    fenced = Boolean.TRUE.equals(settings.options().get("fenced"));
    redisson = Redisson.create(config(settings));
  }

  public static void main(String[] args) throws IOException {
    Protocol.serve(RedissonDriver::new);
  }

  @Override
  public Reply acquire(Call call) throws InterruptedException {
    if (fenced) {
      Long token =
          redisson
              .getFencedLock(call.key())
              .tryLockAndGetToken(call.waitMs(), leaseMs, MILLISECONDS);
      return token != null ? Reply.granted(token, leaseMs == WATCHDOG) : Reply.REFUSED;
    }
    boolean granted = lock(call).tryLock(call.waitMs(), leaseMs, MILLISECONDS);
    return granted ? Reply.granted(null, leaseMs == WATCHDOG) : Reply.REFUSED;
  }

  @Override
  public Reply release(Call call) {
    try {
      lock(call).unlock();
      return Reply.OK;
    } catch (IllegalMonitorStateException e) {
      return Reply.NOT_OWNER;
    }
  }

  private RLock lock(Call call) {
    return fenced ? redisson.getFencedLock(call.key()) : redisson.getLock(call.key());
  }

  /**
   * Redisson's other times keep the ratio to the timeout that its defaults have, so that --speed
   * shortens them too. The deprecated setters are the ones that both 3.x and 4.x have.
   */
  @SuppressWarnings("deprecation")
  private static Config config(Settings settings) {
    int timeoutMs = settings.timeoutMs();
    Config config =
        new Config()
            .setLockWatchdogTimeout(settings.leaseMs())
            .setSlavesSyncTimeout(timeoutMs / 3)
            .setThreads(2)
            .setNettyThreads(2);
    BaseConfig<?> servers = servers(config, settings);
    servers.setPassword(settings.password());
    servers.setTimeout(timeoutMs);
    servers.setRetryInterval(timeoutMs / 2);
    servers.setSubscriptionTimeout(timeoutMs * 5 / 2);
    servers.setPingConnectionInterval(timeoutMs * 10);
    return config;
  }

  /** Pools open two connections at first, instead of 24, and grow on demand. */
  private static BaseConfig<?> servers(Config config, Settings settings) {
    String[] urls = urls(settings.redis());
    if (settings.topology().equals("single")) {
      return config.useSingleServer().setAddress(urls[0]).setConnectionMinimumIdleSize(2);
    }
    int scanMs = settings.timeoutMs() / 3;
    var servers =
        switch (settings.topology()) {
          case "replicated" ->
              config
                  .useReplicatedServers()
                  .addNodeAddress(urls(settings.nodes()))
                  .setScanInterval(scanMs * 5);
          case "sentinel" ->
              config
                  .useSentinelServers()
                  .addSentinelAddress(urls)
                  .setMasterName(settings.masterName())
                  .setScanInterval(scanMs);
          case "cluster" ->
              config.useClusterServers().addNodeAddress(urls).setScanInterval(scanMs * 5);
          default -> throw new IllegalArgumentException("no topology " + settings.topology());
        };
    servers.setMasterConnectionMinimumIdleSize(2);
    servers.setSlaveConnectionMinimumIdleSize(2);
    return servers;
  }

  private static String[] urls(List<String> addresses) {
    return addresses.stream().map(address -> "redis://" + address).toArray(String[]::new);
  }
}
