import { api } from "../api/client.ts";

export interface Endpoint {
  provider: string;
  base_url?: string;
  api_key?: string;
}

/** Called once a model is saved, with what the daemon has to say of it. */
export type OnChosen = (notices: string[]) => Promise<void>;

export const listModels = (endpoint: Endpoint) => api.post<string[]>("setup/models", endpoint);

/** The daemon tries the model first, and saves nothing unless it answers. */
export async function choose(
  { provider, ...rest }: Endpoint,
  name: string,
  onChosen: OnChosen,
): Promise<void> {
  const { notices } = await api.post<{ notices: string[] }>("setup", {
    ...rest,
    model: `${provider}:${name.trim()}`,
  });
  await onChosen(notices);
}
