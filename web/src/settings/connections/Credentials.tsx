// The second step of connecting: a password or a sign-in, and whether Gillie may write.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { api } from "../../api/client.ts";
import { isReporting, type NewSource, type Plan, type Source, type Vendor } from "../../api/sources.ts";
import { useTask } from "../../state/hooks.ts";
import { Check, Form, TextField } from "../../ui/Form.tsx";
import { Busy, Problem } from "../../ui/Note.tsx";
import { OAuth } from "./OAuth.tsx";
import { Advice, show, tried, VENDORS } from "./parts.tsx";
import { c } from "./words.ts";

interface Props {
  wanted: NewSource;
  plan: Plan;
  onVendor?(vendor: Vendor): void;
}

export function Credentials({ wanted, plan, onVendor }: Props) {
  const words = c(), task = useTask(), frame = useRef<HTMLDivElement>(null);
  const [password, setPassword] = useState("");
  const [writable, setWritable] = useState(false);
  // The button that led here is gone.
  useLayoutEffect(
    () =>
      (frame.current!.querySelector<HTMLElement>("[type=password]:not(.oauth *)") ?? frame.current!).focus(),
    [],
  );

  const connect = async () =>
    show((await tried(api.post<Source>("sources", { ...wanted, writable, password }))).name);
  const writing = plan.can_write && (
    <div>
      <Check label={words.writing.label(wanted.kind)} checked={writable} onValue={setWritable} />
      <p class="hint">{words.writing.hint}</p>
    </div>
  );
  // Providers go by the names of their mail.
  const heading = plan.guide && wanted.kind !== "mail"
    ? VENDORS[plan.guide.vendor]
    : plan.provider || plan.location;
  return (
    <div class="card stack credentials" ref={frame} tabIndex={-1} role="group" aria-label={heading}>
      <h3>{heading}</h3>
      {plan.guide
        ? <OAuth guide={plan.guide} subject={{ new: { ...wanted, writable } }} onDone={show}>{writing}</OAuth>
        : (
          <Form onSubmit={() => task.run(connect)}>
            {plan.needs_password && plan.advice && (
              <p class="advice">
                <Advice text={plan.advice} />
              </p>
            )}
            {plan.needs_password && (
              <TextField
                {...isReporting(wanted.kind) ? words.token : words.password}
                secret
                required={!!plan.provider}
                value={password}
                onValue={setPassword}
              />
            )}
            {writing}
            <Problem text={task.error} />
            <div class="actions">
              <button type="submit" class="primary" disabled={task.busy}>{words.connect}</button>
              {plan.oauth_offered && !task.busy && (
                <button
                  type="button"
                  onClick={() => onVendor?.(plan.oauth_offered as Vendor)}
                >
                  {words.oauth.instead(VENDORS[plan.oauth_offered])}
                </button>
              )}
              {task.busy && <Busy text={words.trying} />}
            </div>
          </Form>
        )}
    </div>
  );
}
