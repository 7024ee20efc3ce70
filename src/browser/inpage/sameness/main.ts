// Gives both sides of a comparison the same clock and the same random numbers. The clock runs on from where it is set.
export interface ClockAndSeed {
  /** What to add to the real time. */
  offsetMs: number;
  seed: number;
  /** Whether `crypto` repeats too. That is safe only where the two sides share no data. */
  seedsCrypto: boolean;
}

function replace<Owner extends object>(
  owner: Owner,
  name: keyof Owner,
  apply: ProxyHandler<() => unknown>['apply'],
): void {
  const native = owner[name];
  if (typeof native === 'function') owner[name] = new Proxy(native as () => unknown, { apply }) as Owner[keyof Owner];
}

/** Mulberry32. */
function generator(seed: number): () => number {
  const { imul } = Math;
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

function shiftClock(offsetMs: number): void {
  const NativeDate = Date;
  const { now: realNow } = Date;
  const now = () => realNow() + offsetMs;
  replace(NativeDate, 'now', now);
  globalThis.Date = new Proxy(NativeDate, {
    apply: () => new NativeDate(now()).toString(),
    construct: (target, args, newTarget) => Reflect.construct(target, args.length ? args : [now()], newTarget),
  });
  NativeDate.prototype.constructor = globalThis.Date;

  const formats = Intl.DateTimeFormat.prototype;
  const format = Object.getOwnPropertyDescriptor(formats, 'format') as PropertyDescriptor;
  replace(formats, 'formatToParts', (native, self, [date]) => Reflect.apply(native, self, [date ?? now()]));
  replace(format, 'get', (native, self) => {
    const bound = Reflect.apply(native, self, []) as (date: unknown) => string;
    return (date: unknown) => bound(date === undefined ? now() : date);
  });
  Object.defineProperty(formats, 'format', format);
}

function seedCrypto(random: () => number): void {
  replace(Crypto.prototype, 'getRandomValues', (native, self, args) => {
    const array = Reflect.apply(native, self, args) as Uint8Array;
    const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
    for (let index = 0; index < bytes.length; index++) bytes[index] = random() * 256;
    return array;
  });
  replace(Crypto.prototype, 'randomUUID', () =>
    'xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx'.replace(/x/g, () => Math.floor(random() * 16).toString(16)),
  );
}

export default function makeSame({ offsetMs, seed, seedsCrypto }: ClockAndSeed): void {
  // Each page and frame gets numbers of its own, so that the ids which they make do not collide.
  const pageSeed = [...location.pathname].reduce((hash, letter) => Math.imul(hash, 31) + letter.charCodeAt(0), seed);
  shiftClock(offsetMs);
  replace(Math, 'random', generator(pageSeed));
  if (seedsCrypto) seedCrypto(generator(~pageSeed));
}
