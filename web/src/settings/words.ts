import { oversight } from "../i18n/en/oversight.ts";
import { settings } from "../i18n/en/settings.ts";
import { dictionary } from "../i18n/index.ts";
import { oversight as oversightZh } from "../i18n/zh/oversight.ts";
import { settings as settingsZh } from "../i18n/zh/settings.ts";

/** Like `t`, for the words that only Settings needs. */
export const st = dictionary({
  "en": { ...settings, ...oversight },
  "zh-CN": { ...settingsZh, ...oversightZh },
});
