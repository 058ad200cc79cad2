import { useRef, useState } from "preact/hooks";
import { api, url } from "../../api/client.ts";
import { count, moment } from "../../i18n/format.ts";
import { t } from "../../i18n/index.ts";
import { remark } from "../../state/news.ts";
import { Confirmed } from "../../ui/Confirmed.tsx";
import { Editor, useOpener } from "../../ui/Editor.tsx";
import { TextField } from "../../ui/Form.tsx";
import { Icon } from "../../ui/Icon.tsx";
import { Note } from "../../ui/Note.tsx";
import { dotted } from "../../ui/Row.tsx";
import type { Device } from "./types.ts";
import { d, said, worded } from "./words.ts";

const ICONS = { computer: "computer", phone: "phone", hands: "terminal" } as const;
const BADGES = {
  this: "ok",
  online: "ok",
  offline: "stopped",
  asleep: "ok",
  invited: "waiting",
  gone: "failed",
  unknown: "unknown",
};

interface Props {
  editable: boolean;
  mayRevoke: boolean;
}

export function DeviceList({ devices, ...may }: Props & { devices: Device[] }) {
  const rank = ({ state }: Device) => state === "this" ? 0 : state === "invited" ? 2 : 1;
  return (
    <ul class="card rows plain">
      {devices.toSorted((a, b) => rank(a) - rank(b) || a.name.localeCompare(b.name))
        .map((device) => <Line key={device.id} device={device} {...may} />)}
    </ul>
  );
}

function Line({ device, editable, mayRevoke }: Props & { device: Device }) {
  const words = d().list, { name, kind, state, heard, faults, trouble } = device;
  const isComputer = kind === "computer" && !!name;
  return (
    <li class="entry device">
      <div class="headed">
        <b>
          <Icon name={ICONS[kind]} />
          {name || words.invitation}
        </b>
        <span class="badge" data-state={BADGES[state]}>
          {state === "this" && !editable ? words.answers : words.states[state]}
        </span>
      </div>
      <small>
        {dotted(
          d().kinds[device.hosted ? "brain" : kind].name,
          heard && state !== "online" && state !== "this" && words.heard(moment(heard)),
          isComputer && !device.sync && words.noSync,
          isComputer && !device.model && words.noModel,
          device.work && words.work(device.work),
          name && device.to_go && words.toGo(count(device.to_go)),
        )}
      </small>
      {device.to_come > 0 && <CatchingUp left={device.to_come} />}
      {trouble && <Note tone="warning" text={said(trouble)} />}
      {(faults.forged > 0 || faults.missing > 0) && (
        <Note tone="warning" text={words.faults(faults.forged, faults.missing)} />
      )}
      {faults.repeated > 0 && <small>{words.repeated(faults.repeated)}</small>}
      {state === "this" ? editable && <Rename name={name} /> : mayRevoke && <Revoke device={device} />}
    </li>
  );
}

/** The daemon knows only what is left, so the bar starts where the page first saw it. */
function CatchingUp({ left }: { left: number }) {
  const most = useRef(0), text = d().list.toCome(count(left));
  most.current = Math.max(most.current, left);
  return (
    <div>
      <progress max={most.current} value={most.current - left} aria-label={text} />
      <p class="hint">{text}</p>
    </div>
  );
}

function Rename({ name: old }: { name: string }) {
  const words = d(), { open, button, show, close } = useOpener();
  const [name, setName] = useState(old);
  if (!open) {
    return (
      <div class="actions">
        <button type="button" class="small" ref={button} onClick={() => (setName(old), show())}>
          {words.list.rename}
        </button>
      </div>
    );
  }
  return (
    <Editor
      submit={t().common.save}
      onSubmit={() => worded(api.put("devices/name", { name: name.trim() }))}
      onClose={close}
    >
      <TextField
        label={words.start.name}
        hint={words.list.nameHint}
        required
        value={name}
        onValue={setName}
      />
    </Editor>
  );
}

function Revoke({ device: { id, name } }: { device: Device }) {
  const words = name ? d().revoke : d().withdraw;
  // It holds at once though the relay is down, and this line is then gone before the reason could be read.
  const revoke = () =>
    worded(api.delete(url`devices/${id}`)).catch((error) => {
      remark.value = { text: error.message };
      throw error;
    });
  return (
    <div class="actions">
      <Confirmed
        label={words.label}
        about={name}
        question={words.question(name)}
        confirm={words.confirm}
        onConfirm={revoke}
      />
    </div>
  );
}
