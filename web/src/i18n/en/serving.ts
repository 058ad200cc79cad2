export const serving = {
  title: "Gillie for other agents",
  about:
    "Another agent on this computer can use Gillie’s memory, your agenda and your tasks. Your rules hold for every call, and what it reads goes to its own model.",
  readOnly: "Let it only read",
  missing: (command: string) => `This needs the extra “mcp”. To install it, run: ${command}`,
  may: "It may",
  tools: {
    recall: "search memory and past conversations",
    remember: "add unconfirmed facts",
    agenda: "read your agenda",
    free_time: "find free time",
    add_event: "add events after your yes",
    list_work: "list to-dos, routines, tasks and goals",
    add_todo: "add to-dos",
    remind: "set reminders",
    change_todo: "finish or change to-dos",
    start_task: "start tasks after your yes",
  },
  list: (things: string[]) =>
    things.length ? `${things.join("; ")}.` : "do nothing: all these tools are off.",
  never: "It cannot",
  limits: "approve anything, speak as you, or get content from your health data.",
  snippet: "Put this in the other agent’s MCP settings",
  toActivity: "See what agents did",
};
