// Asks for something with the official AG-UI client, approves what interrupts it, and prints what it saw.
import { HttpAgent } from "@ag-ui/client";

const [url, token, text] = Deno.args;
const agent = new HttpAgent({ url, headers: { Authorization: `Bearer ${token}` }, threadId: "from-a-client" });
agent.addMessage({ id: "first", role: "user", content: text });

await agent.runAgent();
const interrupts = [...agent.pendingInterrupts];
await agent.runAgent({
  resume: interrupts.map(({ id }) => ({ interruptId: id, status: "resolved", payload: { approved: true } })),
});
console.log(JSON.stringify({ interrupts, left: agent.pendingInterrupts, messages: agent.messages }));
