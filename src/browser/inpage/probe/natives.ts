// The page may replace any built-in. The probe takes its own copies first, and calls no method on arrays or maps later.
export const { apply } = Reflect;
const { construct, defineProperty, getOwnPropertyDescriptor } = Reflect;

const { now: performanceNow } = Performance.prototype;
const { addEventListener } = EventTarget.prototype;
const { toString: functionToString } = Function.prototype;
const { exec } = RegExp.prototype;
const clock = performance;
const NativeProxy = Proxy;

// biome-ignore lint/suspicious/noExplicitAny: the probe wraps functions of every signature
export type Loose = any;

export const page: Loose = globalThis;
export const now = (): number => apply(performanceNow, clock, []);
export const sourceOf = (callback: unknown): string => apply(functionToString, callback, []);
export const matches = (pattern: RegExp, text: unknown): boolean => apply(exec, pattern, [text]) !== null;

export function table<Value>(): Record<string, Value> {
  return { __proto__: null } as Loose;
}

export function listen(target: EventTarget, type: string, listener: (event: Loose) => void): void {
  apply(addEventListener, target, [type, listener, { capture: true, passive: true }]);
}

/** Wraps a method in a proxy, which keeps its name and length and still reads as native code. */
export function wrap(owner: Loose, name: string, call: (native: Loose, self: Loose, args: Loose[]) => unknown): void {
  const descriptor = owner && getOwnPropertyDescriptor(owner, name);
  if (typeof descriptor?.value !== 'function') return;
  const value = new NativeProxy(descriptor.value, { __proto__: null, apply: call } as Loose);
  defineProperty(owner, name, { ...descriptor, value });
}

/** Calls `observe` after each call of a method, which it leaves as it is. */
export function after(owner: Loose, name: string, observe: (self: Loose, args: Loose[], result: Loose) => void): void {
  wrap(owner, name, (native, self, args) => {
    const result = apply(native, self, args);
    observe(self, args, result);
    return result;
  });
}

/** Calls `observe` with each new instance of a global class. */
export function afterNew(name: string, observe: (instance: Loose, args: Loose[]) => void): void {
  const native = page[name];
  if (!native) return;
  page[name] = new NativeProxy(native, {
    __proto__: null,
    construct(_: unknown, args: Loose[], newTarget: Loose) {
      const instance = construct(native, args, newTarget);
      observe(instance, args);
      return instance;
    },
  } as Loose);
  native.prototype.constructor = page[name];
}

/** Calls `observe` after each assignment to a native property. */
export function afterSet(owner: Loose, name: string, observe: (self: Loose, args: Loose[]) => void): void {
  const descriptor = getOwnPropertyDescriptor(owner, name);
  if (!descriptor) return;
  after(descriptor, 'set', observe);
  defineProperty(owner, name, descriptor);
}
