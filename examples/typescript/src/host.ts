import { setTimeout as sleep } from "node:timers/promises";
import { durationMs } from "@bufbuild/protobuf/wkt";
import type { Notice, RegisterHostResponse } from "./gen/nexus/v1/host_pb.js";
import { hosts, send } from "./nexus.js";

/** One run of this game server. */
export class Host {
  readonly id: bigint;
  onNotice: (notice: Notice) => void = () => {};
  private readonly ending = new AbortController();
  private readonly pulsing: Promise<void>;

  static async register(name: string): Promise<Host> {
    return new Host(await send(hosts.registerHost, { name }));
  }

  private constructor(registered: RegisterHostResponse) {
    this.id = registered.host;
    this.pulsing = this.pulse(durationMs(registered.lease!) / 3);
  }

  // A refused pulse means that every claim is gone. Here that ends the process.
  private async pulse(interval: number) {
    const { signal } = this.ending;
    let seen: bigint[] = [];
    while (!signal.aborted) {
      const { notices } = await send(hosts.pulse, { host: this.id, seen });
      notices.forEach(this.onNotice);
      seen = notices.map((notice) => notice.id);
      await sleep(interval, undefined, { signal }).catch(() => {});
    }
  }

  async end() {
    this.ending.abort();
    await this.pulsing;
    await send(hosts.endHost, { host: this.id });
  }
}
