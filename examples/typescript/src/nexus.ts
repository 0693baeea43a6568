import { setTimeout as sleep } from "node:timers/promises";
import { Code as Status, ConnectError, createClient, type Interceptor } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-node";
import { v7 } from "uuid";
import { AccountService } from "./gen/nexus/v1/account_pb.js";
import { HostService } from "./gen/nexus/v1/host_pb.js";
import { type Refusal, RefusalSchema } from "./gen/nexus/v1/refusal_pb.js";
import { StateService } from "./gen/nexus/v1/state_pb.js";

const baseUrl = process.env.NEXUS_URL ?? "http://127.0.0.1:7450";
const key = process.env.NEXUS_API_KEY;
if (!key) throw new Error("set NEXUS_API_KEY to the key that `nexus dev` prints");

const authorize: Interceptor = (next) => (request) => {
  request.header.set("Authorization", `Bearer ${key}`);
  return next(request);
};

// Over HTTP/1.1 calls never share a connection, so a pulse cannot wait behind a save.
const transport = createConnectTransport({ baseUrl, httpVersion: "1.1", defaultTimeoutMs: 5000, interceptors: [authorize] });

export const accounts = createClient(AccountService, transport);
export const hosts = createClient(HostService, transport);
export const state = createClient(StateService, transport);

/** Without options, v7 never goes back in time, so it would stay in the future after a wrong clock was corrected. */
export const newOperation = () => v7({});

export function refusalOf(error: unknown): Refusal | undefined {
  return ConnectError.from(error).findDetails(RefusalSchema)[0];
}

const incurable = [Status.Unauthenticated, Status.PermissionDenied, Status.Unimplemented];

/** Sends one request, unchanged, until it succeeds or is refused. After any other failure it may have committed. */
export async function send<Request, Reply>(call: (request: Request) => Promise<Reply>, request: NoInfer<Request>): Promise<Reply> {
  for (let pause = 50; ; pause = Math.min(2 * pause, 2000)) {
    try {
      return await call(request);
    } catch (error) {
      if (!(error instanceof ConnectError) || refusalOf(error) || incurable.includes(error.code)) throw error;
      console.error(`sending again: ${error.message}`);
      await sleep(pause * (0.5 + Math.random()));
    }
  }
}
