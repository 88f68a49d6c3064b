// Memory Hub for Pi. Written by `memory-hub connect pi`.
// It hands Pi's events to the hook that other clients run, which does all the work.
import { spawn } from "node:child_process";

const COMMAND = ["memory-hub", "hook", "pi"];
const LIMIT_MS = 1900;

// Resolves to the hook's output, or to nothing. It never rejects.
function run(event) {
  return new Promise((resolve) => {
    const child = spawn(COMMAND[0], COMMAND.slice(1), {
      stdio: ["pipe", "pipe", "ignore"],
      windowsHide: true,
    });
    let output = "";
    const timer = setTimeout(() => {
      child.kill("SIGKILL");
      finish();
    }, LIMIT_MS);
    function finish() {
      clearTimeout(timer);
      resolve(output);
    }
    child.on("error", finish).on("close", finish);
    child.stdout.setEncoding("utf8").on("data", (text) => (output += text));
    child.stdin.on("error", () => {}).end(JSON.stringify(event));
  })
    .then(JSON.parse)
    .catch(() => undefined);
}

export default function (pi) {
  let entries = []; // messages that the hook has not had yet
  let last = Promise.resolve();

  // One at a time, so that Pi does not exit before the last turn is in the spool.
  function hook(name, ctx, fields = {}) {
    const event = { hook_event_name: name, entries, ...fields };
    try {
      Object.assign(event, { session_id: ctx.sessionManager.getSessionId(), cwd: ctx.cwd });
    } catch {
      return Promise.resolve(""); // Pi has already left that session
    }
    entries = [];
    last = last.then(async () => {
      const output = await run(event);
      if (output?.systemMessage && ctx.hasUI) ctx.ui.notify(output.systemMessage, "warning");
      return output?.hookSpecificOutput?.additionalContext ?? "";
    }).catch(() => "");
    return last;
  }

  function message(content) {
    return { customType: "memory-hub", content, display: false };
  }

  pi.on("session_start", async (event, ctx) => {
    const context = await hook("SessionStart", ctx, { source: event.reason });
    if (context) pi.sendMessage(message(context));
  });
  pi.on("before_agent_start", async (event, ctx) => {
    const context = await hook("UserPromptSubmit", ctx, { prompt: event.prompt });
    return context ? { message: message(context) } : undefined;
  });
  pi.on("message_end", ({ message }) => {
    if (!["user", "assistant", "toolResult"].includes(message.role)) return;
    const blocks = Array.isArray(message.content) ? message.content : undefined;
    const content = blocks?.filter((block) => block.type !== "image") ?? message.content;
    const timestamp = new Date().toISOString();
    entries.push({ timestamp, message: { ...message, content, details: undefined } });
  });
  pi.on("agent_end", async (_event, ctx) => void (await hook("Stop", ctx)));
  // After either of these the model may lack what it received, and the next prompt brings it again.
  pi.on("session_tree", async (_event, ctx) => void (await hook("PreCompact", ctx)));
  pi.on("session_before_compact", async (_event, ctx) => void (await hook("PreCompact", ctx)));
  pi.on("session_shutdown", async (_event, ctx) => void (await hook("SessionEnd", ctx)));
}
