// How Looksee and the processes of one side share their dice. The `dice` files of `shims/` follow it too.
//
// They share a folder, which is restored with the side's data:
// - `start` holds the seed while the side is built and started, and `pass` while a plan is played. With neither, dice
//   are real.
// - A process, or a request that only reads, throws a sequence of its own. It claims one by creating the first free
//   file of `SEED-HASH-0`, `SEED-HASH-1` and so on, so the same data never meets the same numbers twice.

/** Holds the path of the folder. */
export const DICE_VARIABLE = 'LOOKSEE_DICE';
export const START_FILE = 'start';
export const PASS_FILE = 'pass';
