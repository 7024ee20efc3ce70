import type { SDKMessage } from './sdk.ts';

/** Dollars a million tokens, on the high side. The SDK gives the real sum only at the end, which a crash never sees. */
const ESTIMATED_PRICES = {
  input_tokens: 5,
  cache_creation_input_tokens: 6.25,
  cache_read_input_tokens: 0.5,
  output_tokens: 25,
};

/** Counts what one conversation has used up so far. */
export class UsageMeter {
  readonly #turns = new Map<string | undefined, number>();
  #billed?: number;

  read({ type, message, total_cost_usd }: SDKMessage): void {
    if (type === 'result') this.#billed = total_cost_usd;
    // The SDK makes up a message of its own to report an error.
    if (type !== 'assistant' || !message || message.model === '<synthetic>') return;
    const costs = Object.entries(ESTIMATED_PRICES).map(([kind, price]) => Number(message.usage?.[kind] ?? 0) * price);
    this.#turns.set(message.id, costs.reduce((sum, cost) => sum + cost) / 1e6);
  }

  get spent(): { turns: number; costUsd: number } {
    const estimate = [...this.#turns.values()].reduce((sum, cost) => sum + cost, 0);
    return { turns: this.#turns.size, costUsd: this.#billed ?? estimate };
  }
}
