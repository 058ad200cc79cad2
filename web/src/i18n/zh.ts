import type { en } from "./en.ts";
import { cards } from "./zh/cards.ts";
import { chat } from "./zh/chat.ts";
import { kernel } from "./zh/kernel.ts";
import { setup } from "./zh/setup.ts";
import { shell } from "./zh/shell.ts";

export const zh: typeof en = { ...shell, ...chat, ...cards, ...kernel, ...setup };
