// What waits for the owner's judgement.

import { useRef } from "preact/hooks";
import { api, url } from "../../api/client.ts";
import { useTask } from "../../state/hooks.ts";
import { Await, Problem } from "../../ui/Note.tsx";
import { Section } from "../../ui/Page.tsx";
import { useMore } from "../../ui/useMore.tsx";
import type { Fact, Proposal, Review } from "../types.ts";
import { l } from "../words.ts";
import { confirm, Facts } from "./Facts.tsx";
import { Quoted } from "./FactText.tsx";
import { changed, useMemory } from "./useMemory.ts";

export function ReviewPage() {
  const words = l().review;
  const loaded = useMemory(() => api.get<Review>("memory/review"));
  const summary = useRef<HTMLParagraphElement>(null);
  // What is settled leaves the page, and the focus would go with it.
  const onSettled = () => summary.current?.focus({ preventScroll: true });
  return (
    <Await of={loaded}>
      {({ proposals, proposal_count, unconfirmed, unconfirmed_count: count }) => (
        <>
          <p
            role="status"
            ref={summary}
            tabIndex={-1}
            class={proposal_count + count ? "hint summary" : "empty summary"}
          >
            {proposal_count + count ? words.waiting(proposal_count + count) : words.empty}
          </p>
          {proposals.length > 0 && <Proposals proposals={proposals} onSettled={onSettled} />}
          {count > 0 && (
            <div class="apart">
              <h2>{words.unconfirmed}</h2>
              <p class="hint">{words.unconfirmedAbout}</p>
            </div>
          )}
          <Facts lines={unconfirmed} withNote />
          {count > unconfirmed.length && <p class="hint">{words.rest(count - unconfirmed.length)}</p>}
          {count > 1 && <ConfirmAll facts={unconfirmed} onSettled={onSettled} />}
        </>
      )}
    </Await>
  );
}

function Proposals({ proposals, onSettled }: { proposals: Proposal[]; onSettled(): void }) {
  const { shown, more } = useMore(proposals, 20);
  return (
    <Section title={l().review.proposals}>
      {shown.map((proposal) => <ProposalCard key={proposal.id} proposal={proposal} onSettled={onSettled} />)}
      {more}
    </Section>
  );
}

function ProposalCard(
  { proposal: { id, kind, drop, keep }, onSettled }: { proposal: Proposal; onSettled(): void },
) {
  const words = l().review;
  const task = useTask();
  async function judge(answer: string) {
    await api.post(url`memory/review/${id}`, { answer });
    changed();
    onSettled();
  }
  const button = (answer: string, name: string, fact: Fact | undefined, look = "") => (
    <button
      type="button"
      class={`small ${look}`}
      aria-description={fact?.text}
      disabled={task.busy || task.done}
      onClick={() => task.run(() => judge(answer))}
    >
      {name}
    </button>
  );
  return (
    <section class="card stack" role="group" aria-labelledby={`proposal-${id}`}>
      <h3 id={`proposal-${id}`}>{words.kinds[kind]}</h3>
      {keep && (
        <div class="option">
          <Quoted fact={keep} />
          {button("accept", words.keep, keep, "primary")}
        </div>
      )}
      <div class="option">
        <Quoted fact={drop} />
        {keep ? button("other", words.keep, drop) : button("accept", words.remove, drop, "primary")}
      </div>
      <Problem text={task.error} />
      <div class="actions">{button("dismiss", keep ? words.keepBoth : words.leave, undefined)}</div>
    </section>
  );
}

function ConfirmAll({ facts, onSettled }: { facts: Fact[]; onSettled(): void }) {
  const task = useTask();
  return (
    <>
      <Problem text={task.error} />
      <div class="actions">
        <button
          type="button"
          disabled={task.busy}
          onClick={async () => await task.run(() => confirm(facts)) && onSettled()}
        >
          {l().review.confirmAll(facts.length)}
        </button>
      </div>
    </>
  );
}
