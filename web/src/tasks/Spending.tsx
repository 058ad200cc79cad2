import { useState } from "preact/hooks";
import type { Day } from "../api/work.ts";
import { calendarDay, dollars } from "../i18n/format.ts";
import { t } from "../i18n/index.ts";
import { link } from "../state/route.ts";
import { Disclosure } from "../ui/Disclosure.tsx";
import { Segments } from "../ui/Form.tsx";
import { Await } from "../ui/Note.tsx";
import { useWork } from "./useWork.tsx";
import { w } from "./words.ts";

const PERIODS = ["7", "30", "90"];

export function Spending() {
  const words = w().spending;
  const [period, setPeriod] = useState("30");
  const loaded = useWork<Day[]>(`spending?days=${period}`);
  return (
    <>
      <Segments
        label={words.period}
        value={period}
        options={PERIODS.map((days) => [days, words.days(days)])}
        onValue={setPeriod}
      />
      <Await of={loaded}>
        {(days) =>
          !days.some((day) => day.dollars) ? <p class="empty">{words.empty}</p> : (
            <>
              <Chart days={days} />
              <Disclosure kind="flush" summary={t().chart.asTable}>
                <Table days={days} />
              </Disclosure>
            </>
          )}
      </Await>
      <p class="hint">
        {words.about} <a href={link("settings", "limits")}>{words.toLimits}</a>
      </p>
    </>
  );
}

const sum = (days: Day[], part: "dollars" | "routines") => days.reduce((total, day) => total + day[part], 0);

function Chart({ days }: { days: Day[] }) {
  const words = w().spending;
  const top = days.reduce((most, day) => day.dollars > most.dollars ? day : most);
  const height = (amount: number) => ({ height: `${100 * amount / top.dollars}%` });
  const highest = words.highest(dollars(top.dollars), calendarDay(top.day));
  return (
    <figure class="card chart">
      <figcaption>
        <span class="figure">{dollars(sum(days, "dollars"))}</span>
        <span class="muted">{words.total(days.length, dollars(sum(days, "routines")))}</span>
      </figcaption>
      <p class="axis">{highest}</p>
      <div class="bars" role="img" aria-label={`${words.chart} ${highest}`}>
        {days.map(({ day, dollars: all, routines }) => (
          <div key={day} title={`${calendarDay(day)} · ${dollars(all)}`}>
            {all > routines && <span class="others" style={height(all - routines)} />}
            {/* A run over midnight counts as a routine's on the day that it began. */}
            {routines > 0 && all > 0 && <span class="routines" style={height(Math.min(routines, all))} />}
          </div>
        ))}
      </div>
      <p class="axis">
        <span>{calendarDay(days[0]!.day)}</span>
        <span>{words.today}</span>
      </p>
      <p class="key">
        <span class="routines" />
        {words.routines}
        <span class="others" />
        {words.others}
      </p>
    </figure>
  );
}

function Table({ days }: { days: Day[] }) {
  const words = w().spending;
  return (
    <table class="ledger">
      <thead>
        <tr>
          {[words.day, words.routines, words.all].map((name) => <th key={name} scope="col">{name}</th>)}
        </tr>
      </thead>
      <tbody>
        {days.toReversed().map(({ day, dollars: all, routines }) => (
          <tr key={day}>
            <th scope="row">{calendarDay(day)}</th>
            <td>{dollars(routines)}</td>
            <td>{dollars(all)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
