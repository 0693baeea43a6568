import { clone, create } from "@bufbuild/protobuf";
import { type Item, ItemSchema } from "./gen/nexus/v1/data_pb.js";
import { type Answer, type Effect, type SaveRequest, SaveRequestSchema } from "./gen/nexus/v1/state_pb.js";
import type { Host } from "./host.js";
import { newOperation, send, state } from "./nexus.js";

/** A claimed character. The game may change it at any time, but has one save, trade or logout under way at most. */
export class Character {
  readonly key: bigint;
  readonly epoch: bigint;
  gold: bigint;
  readonly items: Map<bigint, Item>;
  private version = 0n;
  private base = 0n;

  static async claim(host: Host, key: bigint): Promise<Character> {
    return new Character(host, await send(state.claim, { operation: newOperation(), host: host.id, key }));
  }

  private constructor(
    private readonly host: Host,
    claimed: Answer,
  ) {
    const data = claimed.snapshot?.data;
    this.key = claimed.key;
    this.epoch = claimed.epoch;
    this.gold = data?.currencies.gold ?? 0n;
    this.items = new Map(data?.items.map((item) => [item.id, item]));
  }

  /**
   * Copies everything, which covers what changed since base. A larger game sends only that.
   * One that destroys items also lists them in `removed`, until a save that did so succeeds.
   */
  snapshot(): SaveRequest {
    return create(SaveRequestSchema, {
      key: this.key,
      host: this.host.id,
      epoch: this.epoch,
      version: ++this.version,
      base: this.base,
      data: { currencies: { gold: this.gold }, items: [...this.items.values()].map((item) => clone(ItemSchema, item)) },
    });
  }

  async save() {
    const save = this.snapshot();
    await send(state.save, save);
    this.base = save.version;
  }

  async logOut() {
    await send(state.release, { operation: newOperation(), save: this.snapshot() });
  }

  /** Applies a transfer that carried `sent`. Adding the difference keeps what was looted meanwhile. */
  settle(sent: SaveRequest, effects: Effect[]) {
    const effect = effects.find((effect) => effect.key === this.key);
    const storedGold = effect?.currencies.gold;
    if (storedGold !== undefined) this.gold += storedGold - sent.data!.currencies.gold;
    effect?.removedItems.forEach((id) => this.items.delete(id));
    effect?.items.forEach((item) => this.items.set(item.id, item));
    this.base = sent.version;
  }
}
