// Makes the calls that arrive on stdin, one a line, with the published SDK.
// With the argument "methods", it prints the methods of the SDK's clients.
import { createInterface } from "node:readline";
import * as sdk from "@tencentdb-agent-memory/memory-sdk-ts-v2";

const methodsOf = (name) => Object.getOwnPropertyNames(sdk[name].prototype);

async function answer({ client, config, derive, method, args }) {
  try {
    const made = new sdk[client](config);
    const target = derive ? made[derive.method](derive.overrides) : made;
    return { result: (await target[method](...args)) ?? null };
  } catch (error) {
    if (!(error instanceof sdk.TDAMError)) return { crash: error.stack };
    return { code: error.code, message: error.message, details: error.details ?? null };
  }
}

if (process.argv[2] === "methods") {
  const clients = Object.keys(sdk).filter((name) => name.endsWith("Client"));
  console.log(JSON.stringify(Object.fromEntries(clients.map((name) => [name, methodsOf(name)]))));
} else {
  for await (const line of createInterface({ input: process.stdin })) {
    console.log(JSON.stringify(await answer(JSON.parse(line))));
  }
}
