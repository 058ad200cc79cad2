import type { Run } from "../api/types.ts";
import { holderOf } from "../state/ids.ts";
import { st } from "./words.ts";

// How a task's own runs are asked for, in src/gillie/routines/tasks/briefs.py.
const CHORES = [
  ["Call plan with the few steps", "plan"],
  ["The last step failed. Call plan", "mend"],
  ["The owner has had a say. Call plan", "steer"],
  ["No step is left. Check", "check"],
] as const;

/** What a run was for, in words for the owner. */
export function requestOf({ conversation, request }: Pick<Run, "conversation" | "request">): string {
  const chore = holderOf(conversation) === "task" && CHORES.find(([start]) => request.startsWith(start));
  return chore ? st().activity.chores[chore[1]] : request || st().activity.noRequest;
}
