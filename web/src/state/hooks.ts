import { useEffect, useRef, useState } from "preact/hooks";
import { explain } from "../api/client.ts";
import { offline } from "./connection.ts";

export interface Loaded<Value> {
  value: Value | undefined;
  error: string;
  busy: boolean;
  reload(): Promise<void>;
}

/** Load when the inputs change, and again when a lost connection is back. */
export function useLoad<Value>(load: () => Promise<Value>, inputs: unknown[] = []): Loaded<Value> {
  const [state, setState] = useState({ value: undefined as Value | undefined, error: "", busy: true });
  const turn = useRef(0);
  async function reload() {
    const mine = ++turn.current;
    setState((old) => ({ ...old, busy: true }));
    const change = await load().then(
      (value) => ({ value, error: "" }),
      (error) => ({ error: explain(error) }),
    );
    if (mine === turn.current) setState((old) => ({ ...old, ...change, busy: false }));
  }
  useEffect(() => void reload(), inputs);
  useEffect(() => {
    if (state.error && !offline.value) reload();
  }, [offline.value]);
  return { ...state, reload };
}

/** Something that the owner sets off: whether it is under way, and why it failed. */
export function useTask() {
  const [state, setState] = useState({ busy: false, error: "", done: false });
  async function run(work: () => Promise<unknown>): Promise<boolean> {
    setState({ busy: true, error: "", done: false });
    const error = await work().then(() => "", explain);
    setState({ busy: false, error, done: !error });
    return !error;
  }
  return { ...state, run };
}

export function useEvery(milliseconds: number, active: boolean, step: () => unknown): void {
  const latest = useRef(step);
  latest.current = step;
  useEffect(() => {
    if (!active) return undefined;
    const timer = setInterval(() => latest.current(), milliseconds);
    return () => clearInterval(timer);
  }, [active]);
}
