import { devices as en } from "../../i18n/en/devices.ts";
import { dictionary } from "../../i18n/index.ts";
import { devices as zh } from "../../i18n/zh/devices.ts";
import { wording } from "../wording.ts";

/** Like `t`, for the words that only this page needs. */
export const d = dictionary({ "en": en, "zh-CN": zh });

export const { said, worded } = wording(d);
