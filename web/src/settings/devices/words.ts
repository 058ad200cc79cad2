import { Refused } from "../../api/client.ts";
import { devices as en } from "../../i18n/en/devices.ts";
import { dictionary } from "../../i18n/index.ts";
import { rewritten } from "../../i18n/phrases.ts";
import { devices as zh } from "../../i18n/zh/devices.ts";

/** Like `t`, for the words that only this page needs. */
export const d = dictionary({ "en": en, "zh-CN": zh });

/** One of the daemon's sentences, which name commands, in the page's words. */
export const said = (text: string) => rewritten(text, d().phrases);

export const worded = <Answer>(request: Promise<Answer>) =>
  request.catch((error) => Promise.reject(error instanceof Refused ? new Error(said(error.message)) : error));
