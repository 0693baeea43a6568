import type { Character } from "./character.js";
import type { Item } from "./gen/nexus/v1/data_pb.js";
import { newOperation, send, state } from "./nexus.js";

/** Sells an item, whole or not at all. A refusal is thrown, and leaves both characters as they were. */
export async function sell(seller: Character, item: Item, buyer: Character, price: bigint) {
  const saves = [seller.snapshot(), buyer.snapshot()];

  // Until the answer comes, the game must not spend what the trade takes.
  const setAside = price < buyer.gold ? price : buyer.gold;
  buyer.gold -= setAside;
  seller.items.delete(item.id);

  let answer;
  try {
    answer = await send(state.transfer, {
      operation: newOperation(),
      saves,
      moves: [
        { move: { case: "item", value: { item: item.id, from: seller.key, to: { key: buyer.key } } } },
        { move: { case: "pay", value: { from: buyer.key, to: seller.key, currency: "gold", amount: price } } },
      ],
    });
  } finally {
    buyer.gold += setAside;
    seller.items.set(item.id, item);
  }
  // Nothing is awaited since the lines above, so the game sees all of this as one step.
  seller.settle(saves[0], answer.effects);
  buyer.settle(saves[1], answer.effects);
}
