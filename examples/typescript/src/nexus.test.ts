import assert from "node:assert/strict";
import { test } from "node:test";

process.env.NEXUS_API_KEY = "unused";
const { newOperation } = await import("./nexus.js");

test("an operation follows a clock that was set back", (t) => {
  const now = t.mock.method(Date, "now", () => 2e12);
  const ahead = newOperation();
  now.mock.mockImplementation(() => 1e12);
  assert.ok(newOperation() < ahead);
});
