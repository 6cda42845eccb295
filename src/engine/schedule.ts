/** When to ask about each thing again: after a quarter of the time that it has been watched, within bounds. */
export class Schedule {
  private entries = new Map<string, { since: number; at: number }>();
  private earlier = this.entries;

  constructor(private readonly now: () => number) {}

  /** Starts a round. What is not asked about in it is forgotten. */
  begin() {
    this.earlier = this.entries;
    this.entries = new Map();
  }

  /** Whether it is time to ask. If so, the next time is set. */
  due(key: string, firstMs: number, mostMs: number): boolean {
    const now = this.now();
    const { since, at } = this.earlier.get(key) ?? { since: now, at: now };
    const gap = Math.max(firstMs, Math.min((now - since) / 4, mostMs));
    this.entries.set(key, { since, at: at <= now ? now + gap : at });
    return at <= now;
  }

  get next(): number {
    return [...this.entries.values()].reduce((first, { at }) => Math.min(first, at), Number.POSITIVE_INFINITY);
  }
}
