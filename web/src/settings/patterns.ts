/** Whether a tool's name fits a pattern with * and ?. */
export function matches(name: string, pattern: string): boolean {
  const expression = pattern.replace(/[^\w*?]/g, "\\$&").replaceAll("*", ".*").replaceAll("?", ".");
  return new RegExp(`^${expression}$`).test(name);
}
