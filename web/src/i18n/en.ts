import { cards } from "./en/cards.ts";
import { chat } from "./en/chat.ts";
import { kernel } from "./en/kernel.ts";
import { setup } from "./en/setup.ts";
import { shell } from "./en/shell.ts";

export const en = { ...shell, ...chat, ...cards, ...kernel, ...setup };
