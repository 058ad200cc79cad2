import { t } from "../i18n/index.ts";
import { Select } from "./Form.tsx";

const HOURS = [1, 8, 24, 168, 720] as const;
export type Hours = typeof HOURS[number] | null;

/** How long a permission lasts. Null is until it is revoked. */
export function Lifetime({ hours, onHours }: { hours: Hours; onHours(hours: Hours): void }) {
  const words = t().lifetime;
  return (
    <Select
      label={words.label}
      value={String(hours ?? "")}
      options={[["", words.forGood], ...HOURS.map((each) => [String(each), words.spans[each]] as const)]}
      onValue={(value) => onHours(value ? Number(value) as Hours : null)}
    />
  );
}
