// The kernel's and the app's own voice, which never looks like the model's.

import type { ComponentChildren } from "preact";
import { lookUp, t } from "../i18n/index.ts";
import type { Loaded } from "../state/hooks.ts";
import { Icon } from "./Icon.tsx";

/** The kernel's sentences put commands in backticks. Nothing else in them is markup. */
export function Sentence({ text }: { text: string }) {
  return (
    <>
      {(lookUp(t().sentences, text) ?? text).split(/`([^`\n]+)`/).map((part, index) =>
        index % 2 ? <code key={index}>{part}</code> : part
      )}
    </>
  );
}

interface Props {
  text: string;
  tone?: "notice" | "warning" | "problem";
  role?: "alert" | "status";
  children?: ComponentChildren;
}

export function Note({ text, tone = "notice", role, children }: Props) {
  return (
    <div class={`note ${tone}`} role={role}>
      <Icon name={tone === "notice" ? "info" : "alert"} />
      <p>
        <Sentence text={text} />
      </p>
      {children}
    </div>
  );
}

export function Problem({ text, children }: { text: string; children?: ComponentChildren }) {
  return text ? <Note text={text} tone="problem" role="alert">{children}</Note> : null;
}

export function Busy({ text = t().common.loading }: { text?: string }) {
  return (
    <p class="busy" role="status">
      <Icon name="spinner" />
      {text}
    </p>
  );
}

/** What was loaded, or else why it is not there. */
export function Await<Value>(
  { of, children }: { of: Loaded<Value>; children: (value: Value) => ComponentChildren },
) {
  return (
    <>
      <Problem text={of.error}>
        <button type="button" class="small" onClick={of.reload}>{t().common.retry}</button>
      </Problem>
      {of.value !== undefined ? children(of.value) : !of.error && <Busy />}
    </>
  );
}
