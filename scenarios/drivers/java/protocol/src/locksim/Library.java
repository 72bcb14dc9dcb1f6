package locksim;

import java.util.List;
import java.util.Map;

/**
 * What a driver implements. Each worker's calls come on a thread of its own, which is interrupted
 * to cancel one. An exception means that the call's outcome is unknown.
 */
public interface Library {
  Reply acquire(Call call) throws InterruptedException;

  Reply release(Call call);

  default Reply extend(Call call) {
    return Reply.UNSUPPORTED;
  }

  /** The init request. {@code renewEveryMs} is null for a fixed lease. */
  record Settings(
      String topology,
      List<String> redis,
      List<String> nodes,
      String masterName,
      String password,
      String keyPrefix,
      long leaseMs,
      Long renewEveryMs,
      int timeoutMs,
      long retryEveryMs,
      Map<String, Object> options) {

    /** Whether to renew, for a library that can only do so every third of the lease. */
    public boolean renewsEveryThird() {
      if (renewEveryMs != null && Math.abs(renewEveryMs - leaseMs / 3) > 1) {
        throw new IllegalArgumentException("renew-every must be a third of the lease, or never");
      }
      return renewEveryMs != null;
    }
  }

  /** Any other request. {@code key} is the key prefix and the lock's name. */
  record Call(long id, String op, int thread, String lock, String key, int depth, long waitMs) {}

  /** Null fields are left out. */
  record Reply(boolean ok, Long token, Boolean renews, Boolean unknown, String error) {
    public static final Reply OK = new Reply(true, null, null, null, null);
    public static final Reply REFUSED = refused(null);
    public static final Reply NOT_OWNER = refused("not the owner");
    public static final Reply CANCELLED = refused("cancelled");
    public static final Reply UNSUPPORTED = refused("unsupported");

    public static Reply granted(Long token, boolean renews) {
      return new Reply(true, token, renews, null, null);
    }

    public static Reply refused(String error) {
      return new Reply(false, null, null, null, error);
    }

    public static Reply failed(Exception cause) {
      return new Reply(false, null, null, true, cause.toString());
    }
  }
}
