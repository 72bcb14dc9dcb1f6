// A locksim driver for redis-semaphore's Mutex, on ioredis. The library puts "mutex:" before each
// name, so the scenario's key-prefix must say the same.

import { createInterface } from 'node:readline';

import { Redis } from 'ioredis';
import { Mutex } from 'redis-semaphore';

interface Settings {
  id: number;
  op: 'init';
  topology: string;
  redis: string[];
  password: string;
  key_prefix: string;
  lease_ms: number;
  renew_every_ms: number | null;
  timeout_ms: number;
  retry_every_ms: number;
}

interface Call {
  id: number;
  op: 'acquire' | 'extend' | 'release' | 'cancel' | 'crash';
  thread: number;
  lock: string;
  depth: number;
  wait_ms: number;
}

interface Reply {
  ok: boolean;
  error?: string;
  unknown?: boolean;
}

// One of locksim's threads is a chain of promises here.
interface Worker {
  mutex?: Mutex;
  waiting?: AbortController;
  dead?: boolean;
}

function send(message: object): void {
  console.log(JSON.stringify({ ...message, at_ms: Number(process.hrtime.bigint()) / 1e6 }));
}

class Driver {
  private readonly redis: Redis;
  private readonly workers = new Map<number, Worker>();

  constructor(private readonly settings: Settings) {
    if (!['single', 'replicated'].includes(settings.topology)) {
      throw new Error(`no topology ${settings.topology}`);
    }
    if (settings.key_prefix !== 'mutex:') {
      throw new Error('key-prefix must be "mutex:"');
    }
    this.redis = new Redis(`redis://${settings.redis[0]}`, {
      password: settings.password,
      commandTimeout: settings.timeout_ms,
    });
  }

  async answer(call: Call): Promise<void> {
    const worker = this.workers.get(call.thread) ?? {};
    this.workers.set(call.thread, worker);
    const reply = await this.perform(worker, call).catch((error: unknown) => ({
      ok: false,
      error: String(error),
      unknown: true,
    }));
    if (!worker.dead || call.op === 'crash') {
      send({ id: call.id, ...reply });
    }
  }

  private async perform(worker: Worker, call: Call): Promise<Reply> {
    if (call.op === 'acquire' && call.depth === 0) {
      return this.acquire(worker, call);
    }
    switch (call.op) {
      case 'release':
        await worker.mutex?.release();
        return { ok: true };
      case 'cancel':
        worker.waiting?.abort();
        return { ok: true };
      case 'crash':
        worker.dead = true;
        worker.waiting?.abort();
        this.workers.delete(call.thread);
        return { ok: true };
      default:
        return { ok: false, error: 'unsupported' };
    }
  }

  private async acquire(worker: Worker, { thread, lock, wait_ms }: Call): Promise<Reply> {
    const mutex = new Mutex(this.redis, lock, {
      lockTimeout: this.settings.lease_ms,
      refreshInterval: this.settings.renew_every_ms ?? 0,
      retryInterval: this.settings.retry_every_ms,
      ...(wait_ms > 0 ? { acquireTimeout: wait_ms } : { acquireAttemptsLimit: 1 }),
      onLockLost: () => {
        if (!worker.dead && worker.mutex === mutex) {
          send({ event: 'lost', thread, lock });
        }
      },
    });
    const waiting = new AbortController();
    worker.mutex = mutex;
    worker.waiting = waiting;
    try {
      return { ok: await mutex.tryAcquire(waiting.signal) };
    } catch (error) {
      if (waiting.signal.aborted) {
        return { ok: false, error: 'cancelled' };
      }
      throw error;
    }
  }
}

// The library doesn't catch a refresh that fails, and by default that ends the process.
process.on('unhandledRejection', (error) => {
  console.error('cannot renew:', error);
});

let driver: Driver | undefined;
for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line) as Settings | Call;
  if (request.op === 'init') {
    driver = new Driver(request);
    send({ id: request.id, ok: true, supports: ['cancel', 'crash-worker'] });
  } else {
    void driver?.answer(request);
  }
}
process.exit(0);
