import { url } from "../api/client.ts";
import { duration, exactClock } from "../i18n/format.ts";
import { t } from "../i18n/index.ts";
import { asksAcross } from "../state/daemon.ts";
import { deviceName, nameOfSeat } from "../state/devices.ts";
import { spanOf, whole } from "../state/ids.ts";
import { replayLink, watchLink } from "../state/route.ts";
import { Disclosure } from "../ui/Disclosure.tsx";
import { Exact, Preview } from "../ui/Exact.tsx";
import { Fact, Fields } from "../ui/Fields.tsx";
import { Icon, type IconName } from "../ui/Icon.tsx";
import { Note, Sentence } from "../ui/Note.tsx";
import { Picture } from "../ui/Picture.tsx";
import { Authority } from "./Authority.tsx";
import { type Call, type CallState, stateOf } from "./calls.ts";
import { changesSource, Proposal, writesMail } from "./Proposal.tsx";
import { Result } from "./Recollections.tsx";
import { ChangedFiles, Contacts, Holds } from "./Traces.tsx";
import { arranges, handOf, reasonOf, resolvedTime, shownArguments, titleOf } from "./words.ts";

// Its diff would only repeat the content.
const NEW_FILE = /^@@ -0,0 /m;

export const STATE_ICONS: Record<CallState, IconName> = {
  verified: "checks",
  done: "check",
  failed: "close",
  denied: "denied",
  unknown: "unknown",
  queued: "clock",
  waiting: "clock",
  running: "spinner",
  background: "spinner",
  held: "clock",
  again: "spinner",
  asked: "chat",
  rehearsed: "denied",
  withheld: "circle",
  skipped: "denied",
};

/** Such a call fails only where nothing went out. Where that is in doubt, its outcome is unknown. */
const sendsMail = ({ tool }: Call) => writesMail(tool) && tool !== "draft_mail";

/** Another device's run does not tell which of its calls it asks about. */
function shownState(call: Call): CallState {
  const state = stateOf(call);
  const asks = call.device && state === "running" &&
    asksAcross(whole(call.conversation)).some((each) => each.shown_in?.run === whole(call.run));
  return asks ? "waiting" : state;
}

export function CallLine({ call, inReplay = false }: { call: Call; inReplay?: boolean }) {
  const state = shownState(call), resolved = resolvedTime(call), part = call.receipt?.wait?.run;
  const here = !call.device, hand = here && !call.seat && handOf(call);
  const summary = (
    <>
      <Icon name={STATE_ICONS[state]} />
      <span class="title">
        <Exact text={titleOf(call)} />
        {resolved && <b>{resolved}</b>}
      </span>
      <span class="state">
        {state === "failed" && sendsMail(call) ? t().sending.notSent : t().call.states[state]}
      </span>
    </>
  );
  return (
    <Disclosure
      kind={arranges(call) ? "call arranged" : "call"}
      state={state}
      summary={summary}
      open={inReplay}
    >
      {state === "unknown" && <Note tone="warning" text={t().call.unknown} />}
      {here && call.receipt?.picture && (
        <Picture
          class="shot"
          loading="lazy"
          path={url`calls/${call.receipt.call}/picture`}
          alt={t().call.picture}
        />
      )}
      <Details call={call} inReplay={inReplay} />
      {!inReplay && hand && <a class="small" href={watchLink(hand)}>{t().call.watch}</a>}
      {part && here && <a class="small" href={replayLink(part)}>{t().agents.steps}</a>}
      {!inReplay && here && call.run && <a class="small" href={replayLink(call.run)}>{t().call.replay}</a>}
    </Disclosure>
  );
}

function Details({ call, inReplay }: { call: Call; inReplay: boolean }) {
  const { receipt, verdict, action, answer, approval } = call;
  const words = t().call;
  const cut = receipt?.length !== undefined && receipt.length > [...receipt.text].length;
  return (
    <dl class="facts">
      {action?.preview && changesSource(call.tool)
        ? (
          <Fact name={writesMail(call.tool) ? t().mail.one : words.change} wide>
            <Proposal action={action} />
          </Fact>
        )
        : <Fields values={shownArguments(call)} />}
      {action?.preview_kind === "diff" && action.preview && !NEW_FILE.test(action.preview) && (
        <Fact name={words.change} wide>
          <Preview action={action} />
        </Fact>
      )}
      {call.seat && <Fact name={t().afar.where}>{t().afar.there(nameOfSeat(call.seat))}</Fact>}
      {call.device && <Fact name={words.result}>{t().afar.detailsStay(deviceName(call.device))}</Fact>}
      {receipt?.text && !call.device && (
        <Fact name={words.result} wide>
          <Result receipt={receipt} />
          {cut && <p class="hint">{words.cut(receipt.length!)}</p>}
        </Fact>
      )}
      {!!receipt?.images && <Fact name={words.images}>{receipt.images}</Fact>}
      {/* A replay tells these as steps of their own. */}
      {!inReplay && call.changes.length > 0 && (
        <Fact name={words.changed}>
          <ChangedFiles changes={call.changes} />
        </Fact>
      )}
      {!inReplay && call.held.length > 0 && (
        <Fact name={words.held}>
          <Holds effects={call.held} />
        </Fact>
      )}
      {call.contacts.length > 0 && (
        <Fact name={words.reached}>
          <Contacts contacts={call.contacts} />
        </Fact>
      )}
      {approval && (
        <Fact name={words.why.ask}>
          <Sentence text={reasonOf(approval.verdict)} />
        </Fact>
      )}
      {answer && (
        <Fact name={words.answer}>
          {answer.answer === "approved"
            ? words.approved[spanOf(answer.scope, call.conversation)]
            : words.answers[answer.answer]}
        </Fact>
      )}
      {verdict && (!approval || verdict.decision === "deny") && (
        <Fact name={words.why[verdict.decision]}>
          <Sentence text={reasonOf(verdict)} />
        </Fact>
      )}
      {receipt?.authority && <Authority of={receipt.authority} />}
      <Fact name={words.time}>
        {exactClock(call.time)}
        {!!receipt?.seconds && ` · ${duration(receipt.seconds)}`}
      </Fact>
    </dl>
  );
}
