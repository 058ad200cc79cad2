import { data as en } from "../../i18n/en/data.ts";
import { dictionary } from "../../i18n/index.ts";
import { data as zh } from "../../i18n/zh/data.ts";

/** Like `t`, for the words that only this page needs. */
export const d = dictionary({ "en": en, "zh-CN": zh });
