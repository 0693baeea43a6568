// Two players sell a sword back and forth until you press Enter. See ../README.md.
import assert from "node:assert/strict";
import { randomInt } from "node:crypto";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { Character } from "./character.js";
import { NoticeKind } from "./gen/nexus/v1/host_pb.js";
import { Code } from "./gen/nexus/v1/refusal_pb.js";
import { Host } from "./host.js";
import { accounts, newOperation, refusalOf, send, state } from "./nexus.js";
import { sell } from "./trade.js";

const fortune = 2n ** 53n + 1n; // the first amount that a `number` cannot hold
const price = 100n;

async function newPlayer(host: Host, firstName: string, gold: bigint, definition: string): Promise<Character> {
  const name = firstName + randomInt(1e9);
  const account = await send(accounts.createAccount, { operation: newOperation(), username: name });
  const data = { currencies: { gold }, items: [{ definition, count: 1n }] };
  const created = await send(state.createCharacter, { operation: newOperation(), account: account.id, name, data });
  return Character.claim(host, created.key);
}

const host = await Host.register("typescript-example");
console.log(`host ${host.id}`);
const alice = await newPlayer(host, "Alice", fortune, "sword");
const bob = await newPlayer(host, "Bob", price, "shield");
const players = [alice, bob];
const [sword] = alice.items.values();

let playing = true;
const keyboard = createInterface(process.stdin).once("line", () => (playing = false));
host.onNotice = ({ kind, key, epoch, reason }) => {
  if (!players.some((player) => player.key === key && player.epoch === epoch)) return;
  if (kind === NoticeKind.LOST) throw new Error(`lost the claim on ${key}: ${reason}`);
  if (kind === NoticeKind.KICKED) playing = false;
};

// The refused trade saves nothing, so the coin looted before it goes with the next one.
let looted = 1n;
alice.gold++;
await assert.rejects(sell(alice, sword, bob, price + 1n), (error) => refusalOf(error)?.code === Code.NOT_ENOUGH);
console.log("refused: Bob cannot pay that much");

for (let round = 1; playing; round++) {
  const [seller, buyer] = alice.items.has(sword.id) ? [alice, bob] : [bob, alice];
  const sale = sell(seller, seller.items.get(sword.id)!, buyer, price);
  buyer.gold++; // The game goes on while the trade is under way.
  looted++;
  await sale;
  if (round % 3 === 0) await Promise.all(players.map((player) => player.save()));
  console.log(`trade ${round}: Alice has ${alice.gold} gold, Bob has ${bob.gold}`);
  await sleep(200);
}
keyboard.close();
await Promise.all(players.map((player) => player.logOut()));
await host.end();

for (const player of players) {
  const stored = (await send(state.load, { key: player.key })).snapshot?.data;
  assert.equal(stored?.currencies.gold ?? 0n, player.gold);
  assert.deepEqual(new Set(stored?.items.map((item) => item.id)), new Set(player.items.keys()));
}
assert.equal(alice.gold + bob.gold, fortune + price + looted);
assert.equal(alice.items.size + bob.items.size, 2);
console.log(`the totals are right for ${alice.key} and ${bob.key}`);
