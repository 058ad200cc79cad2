import { library as en } from "../i18n/en/library.ts";
import { dictionary } from "../i18n/index.ts";
import { library as zh } from "../i18n/zh/library.ts";

/** Like `t`, for the words that only the Library needs. */
export const l = dictionary({ "en": en, "zh-CN": zh });
