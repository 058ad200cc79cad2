import type { ComponentChildren } from "preact";

export function safeAddress(address: string): URL | undefined {
  try {
    const parsed = new URL(address);
    return ["http:", "https:", "mailto:"].includes(parsed.protocol) ? parsed : undefined;
  } catch {
    return undefined;
  }
}

/** A link that leaves the app. Any other kind of address leaves only its words. */
export function Link({ to, children }: { to: string; children: ComponentChildren }) {
  const address = safeAddress(to)?.href;
  if (!address) return <span>{children}</span>;
  return <a href={address} title={address} target="_blank" rel="noopener noreferrer">{children}</a>;
}
