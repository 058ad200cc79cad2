import { useEffect, useRef, useState } from "preact/hooks";
import { api } from "../../api/client.ts";
import { clock } from "../../i18n/format.ts";
import { t } from "../../i18n/index.ts";
import { daemonNow } from "../../state/daemon.ts";
import { useTask } from "../../state/hooks.ts";
import { CopyButton } from "../../ui/CopyButton.tsx";
import { Choice, Form } from "../../ui/Form.tsx";
import { Note, Problem, Sentence } from "../../ui/Note.tsx";
import { Section } from "../../ui/Page.tsx";
import { QrCode } from "./QrCode.tsx";
import type { Device, Invitation } from "./types.ts";
import { d, worded } from "./words.ts";

const KINDS = ["computer", "phone", "hands", "brain"] as const;
type Kind = typeof KINDS[number];

export function Invite({ devices }: { devices: Device[] }) {
  const words = d().invite, task = useTask();
  const [kind, setKind] = useState<Kind>("computer");
  const [made, setMade] = useState<Invitation & { kind: Kind } | undefined>(undefined);
  const [ending, setEnding] = useState("");
  const seat = devices.find(({ id }) => id === made?.id);

  // The list may have the invitation a moment later than this does.
  const listed = useRef("");
  useEffect(() => {
    if (!made) return;
    if (seat) listed.current = seat.id;
    if (seat ? !seat.name : listed.current !== made.id) return;
    setEnding(seat ? words.joined(seat.name) : daemonNow() < Date.parse(made.expires) ? "" : words.expired);
    setMade(undefined);
  }, [made, devices]);

  async function invite() {
    setEnding("");
    setMade({ ...await worded(api.post<Invitation>("devices/invitations", { kind })), kind });
  }

  return (
    <Section title={words.title}>
      {ending && <Note role="status" text={ending} />}
      {made
        ? <Code {...made} onClose={() => setMade(undefined)} />
        : (
          <Form kind="stack inviting" onSubmit={() => task.run(invite)}>
            <Choice<Kind>
              label={words.what}
              value={kind}
              options={KINDS.map((value) => ({ value, ...d().kinds[value] }))}
              onValue={setKind}
            />
            {kind === "brain" && <Note tone="warning" role="status" text={words.brainWarning} />}
            <Problem text={task.error} />
            <div class="actions">
              <button type="submit" class="primary" disabled={task.busy}>{words.submit}</button>
            </div>
          </Form>
        )}
    </Section>
  );
}

/** It takes the focus, since the button that had it is gone. */
function Code({ kind, code, qr, expires, onClose }: Invitation & { kind: Kind; onClose(): void }) {
  const words = d().invite;
  const card = useRef<HTMLDivElement>(null);
  useEffect(() => card.current!.focus(), []);
  return (
    <div class="card invitation" role="group" aria-label={words.code} tabIndex={-1} ref={card}>
      <QrCode rows={qr} label={words.qr} />
      <div class="stack">
        <p>
          <Sentence text={words.how[kind]} />
        </p>
        <div class="recovery">
          <code>{code}</code>
          <CopyButton text={code} />
        </div>
        <p class="hint">{words.lasts(clock(expires))}</p>
        <Note tone="warning" text={words.gives[kind]} />
        {kind === "phone" && !code.startsWith("https:") && <Note tone="warning" text={words.needsTls} />}
        <div class="actions">
          <button type="button" class="small" onClick={onClose}>{t().common.close}</button>
        </div>
      </div>
    </div>
  );
}
