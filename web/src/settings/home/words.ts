import { home as en } from "../../i18n/en/home.ts";
import { dictionary } from "../../i18n/index.ts";
import { home as zh } from "../../i18n/zh/home.ts";

export const h = dictionary({ "en": en, "zh-CN": zh });

export const translated = (fault: string) =>
  Object.entries(h().faults).find(([start]) => fault.startsWith(start))?.[1] ?? fault;
