package locksim;

import com.google.gson.FieldNamingPolicy;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonObject;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import locksim.Library.Call;
import locksim.Library.Reply;
import locksim.Library.Settings;

/** Speaks locksim's JSON lines for any Java lock library. */
public final class Protocol {
  private static final Gson JSON =
      new GsonBuilder()
          .setFieldNamingPolicy(FieldNamingPolicy.LOWER_CASE_WITH_UNDERSCORES)
          .create();

  private final Map<Integer, Worker> workers = new HashMap<>();
  private Library library;

  private Protocol() {}

  /** Answers requests until standard input closes, then exits. */
  public static void serve(Function<Settings, Library> connect) throws IOException {
    var protocol = new Protocol();
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      Call call = JSON.fromJson(line, Call.class);
      if (call.op().equals("init")) {
        protocol.init(call, JSON.fromJson(line, Settings.class), connect);
      } else {
        protocol.dispatch(call);
      }
    }
    System.exit(0);
  }

  private void init(Call call, Settings settings, Function<Settings, Library> connect) {
    try {
      library = connect.apply(settings);
      warmUp(settings);
      JsonObject message = message(call, Reply.OK);
      message.add("supports", JSON.toJsonTree(List.of("cancel", "crash-worker")));
      System.out.println(message);
    } catch (InterruptedException | RuntimeException e) {
      e.printStackTrace();
      answer(call, Reply.refused(e.getMessage()));
    }
  }

  /** Otherwise the first acquire would load the library's classes, on the scenario's clock. */
  private void warmUp(Settings settings) throws InterruptedException {
    String name = "warm-up-" + ProcessHandle.current().pid();
    var call = new Call(0, "acquire", 0, name, settings.keyPrefix() + name, 0, 0);
    try {
      if (library.acquire(call).ok()) {
        library.release(call);
      }
    } catch (RuntimeException e) {
      System.err.println("cannot warm up: " + e); // A cold start can outlast a short timeout.
    }
  }

  private void dispatch(Call call) {
    switch (call.op()) {
      case "acquire", "extend", "release" -> worker(call).submit(call);
      case "cancel" -> {
        worker(call).cancel();
        answer(call, Reply.OK);
      }
      case "crash" -> {
        worker(call).crash();
        workers.remove(call.thread());
        answer(call, Reply.OK);
      }
      default -> answer(call, Reply.UNSUPPORTED);
    }
  }

  private Worker worker(Call call) {
    return workers.computeIfAbsent(call.thread(), number -> new Worker());
  }

  private Reply perform(Call call) {
    try {
      return switch (call.op()) {
        case "acquire" -> library.acquire(call);
        case "extend" -> library.extend(call);
        default -> library.release(call);
      };
    } catch (InterruptedException e) {
      return Reply.CANCELLED;
    } catch (RuntimeException e) {
      // Clients wrap an interruption in an exception of their own, and set the flag again.
      return Thread.interrupted() ? Reply.CANCELLED : Reply.failed(e);
    }
  }

  private static JsonObject message(Call call, Reply reply) {
    JsonObject message = JSON.toJsonTree(reply).getAsJsonObject();
    message.addProperty("id", call.id());
    message.addProperty("at_ms", System.nanoTime() / 1e6);
    return message;
  }

  private static void answer(Call call, Reply reply) {
    System.out.println(message(call, reply));
  }

  /** Java's locks belong to threads, so each worker keeps one. It has one call at a time. */
  private final class Worker {
    private final Semaphore wakeUps = new Semaphore(0);
    private final Thread thread = new Thread(this::run);
    private volatile Call current;
    private volatile boolean dead;

    Worker() {
      thread.start();
    }

    synchronized void submit(Call call) {
      current = call;
      wakeUps.release();
    }

    synchronized void cancel() {
      if (current != null) {
        thread.interrupt();
      }
    }

    synchronized void crash() {
      dead = true;
      cancel();
      wakeUps.release();
    }

    private void run() {
      for (wakeUps.acquireUninterruptibly(); !dead; wakeUps.acquireUninterruptibly()) {
        finish(perform(current));
      }
    }

    private synchronized void finish(Reply reply) {
      Thread.interrupted(); // A cancel that came too late must not hit the next call.
      if (!dead) {
        answer(current, reply);
      }
      current = null;
    }
  }
}
