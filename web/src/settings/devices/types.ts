// As src/gillie/desk/devices.py gives them.

export type Kind = "computer" | "phone" | "hands";

export interface Device {
  id: string;
  name: string;
  kind: Kind;
  hosted: boolean;
  state: "this" | "online" | "offline" | "asleep" | "invited" | "gone" | "unknown";
  heard: string | null;
  sync: boolean;
  model: boolean;
  approves: boolean;
  to_come: number;
  to_go: number;
  work: number;
  faults: { forged: number; missing: number; repeated: number };
  trouble: string;
}

export interface Paired {
  paired: boolean;
  relay: string;
  trouble: string;
  devices: Device[];
}

export interface Invitation {
  id: string;
  code: string;
  expires: string;
  qr: string[];
}

export interface Loan {
  model: string;
  models: string[];
  allowance: number;
  spent: number;
  unit: string;
  days: number;
  notices: string[];
}
