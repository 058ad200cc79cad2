import { t } from "../i18n/index.ts";

/** A number as people type it. It throws a sentence for any other text. */
export function positive(text: string): number {
  // Commas part thousands where they come before three digits; otherwise one is a decimal point.
  const plain = text.normalize("NFKC").replace(/[\s$]/g, "");
  const value = Number(
    /^[1-9]\d*(,\d{3})+(\.\d+)?$/.test(plain) ? plain.replaceAll(",", "") : plain.replace(",", "."),
  );
  if (!(Number.isFinite(value) && value > 0)) throw new Error(t().common.notANumber);
  return value;
}
