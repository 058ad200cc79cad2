import { Refused } from "../../api/client.ts";
import { useLoad } from "../../state/hooks.ts";
import { memoryChanges } from "../../state/memory.ts";

/** Loads again whenever memory changes. */
export function useMemory<Value>(load: () => Promise<Value>, inputs: unknown[] = []) {
  return useLoad(load, [memoryChanges.value, ...inputs]);
}

/** Null for what is not there. After an error the last value would stay on the page, though it is forgotten. */
export function unlessGone<Value>(answer: Promise<Value>): Promise<Value | null> {
  return answer.catch((error) =>
    error instanceof Refused && error.status === 404 ? null : Promise.reject(error)
  );
}

/** After a change of the owner's own, which need not wait for the stream. */
export function changed(): void {
  memoryChanges.value++;
}
