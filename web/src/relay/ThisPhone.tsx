// What the other pages show only in an app that a relay served.

import { useLoad } from "../state/hooks.ts";
import { relayed } from "../state/relayed.ts";
import { Confirmed } from "../ui/Confirmed.tsx";
import { Face } from "../ui/Face.tsx";
import { Choice } from "../ui/Form.tsx";
import { Busy, Note } from "../ui/Note.tsx";
import { Section } from "../ui/Page.tsx";
import { home } from "./home.ts";
import { unpair } from "./pairing.ts";
import { onlineComputers } from "./post.ts";
import { answerersOf } from "./roster.ts";
import { chosenComputer, computer } from "./tunnel.ts";
import { r } from "./words.ts";

export function ThisPhone() {
  const words = r().phone, may = relayed.value!;
  const online = useLoad(onlineComputers).value;
  const options = answerersOf(home.value?.roster ?? {}).map(({ seat, name }) => {
    const isOn = online?.some((each) => each.seat === seat);
    return {
      value: seat,
      name,
      about: online && (!isOn ? words.off : seat === computer.value ? words.inUse : words.on),
    };
  });
  function choose(seat: string) {
    chosenComputer.value = seat;
    if (seat && seat !== computer.value) location.reload();
  }
  return (
    <>
      <Choice
        label={words.computer}
        value={options.some(({ value }) => value === chosenComputer.value) ? chosenComputer.value : ""}
        options={[{ value: "", name: words.any, about: words.anyAbout }, ...options]}
        onValue={choose}
      />
      <Section title={words.limits} about={words.limitsAbout}>
        {computer.value && <Note text={!may.approve ? words.none : may.warnings ? words.all : words.plain} />}
      </Section>
      <Unpair />
    </>
  );
}

function Unpair() {
  const words = r().phone;
  return (
    <div class="actions">
      <Confirmed
        label={words.unpair}
        question={words.unpairQuestion}
        confirm={words.unpairIt}
        onConfirm={unpair}
      />
    </div>
  );
}

/** In the place of a control, or of a whole page. */
export function Elsewhere({ what }: { what: keyof ReturnType<typeof r>["elsewhere"] }) {
  return <Note text={r().elsewhere[what]} />;
}

/** Before any computer has ever answered. */
export function Connecting({ trouble }: { trouble: string }) {
  return (
    <main class="doorstep">
      <Face mood={trouble ? "asleep" : "working"} large />
      <h1>{trouble ? r().waiting : r().connecting}</h1>
      {trouble ? <Note role="status" text={trouble} /> : <Busy />}
      {trouble && <Unpair />}
    </main>
  );
}
