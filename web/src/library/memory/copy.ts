// A note's text without Gillie's own comments, and the way back.

const REVISION = /^<!-- gillie: revision \d+ -->\n?$/;
const ORIGIN = / <!-- gillie:[0-9a-z]{8} [^>]*-->$/;

function split(given: string): { rows: string[]; revision: string } {
  const rows = given.replace(/\n$/, "").split("\n");
  return { revision: REVISION.test(rows.at(-1)!) ? rows.pop()! : "", rows };
}

export function withoutComments(given: string): string {
  return split(given).rows.map((row) => `${row.replace(ORIGIN, "")}\n`).join("");
}

/** The last line says which version was edited, which keeps what has changed since from being lost. */
export function withComments(given: string, edited: string): string {
  const { rows, revision } = split(given);
  const originals = new Map(rows.map((row) => [row.replace(ORIGIN, ""), row]));
  const restored = edited.replace(/\n$/, "").split("\n").map((row) => originals.get(row) ?? row);
  return [...restored, revision, ""].join("\n");
}
