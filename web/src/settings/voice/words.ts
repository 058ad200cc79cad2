import { voice as en } from "../../i18n/en/voice.ts";
import { dictionary } from "../../i18n/index.ts";
import { voice as zh } from "../../i18n/zh/voice.ts";

/** Like `t`, for the page of voice and pictures. */
export const v = dictionary({ "en": en, "zh-CN": zh });
