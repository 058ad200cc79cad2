import { channels as en } from "../../i18n/en/channels.ts";
import { dictionary, lookUp } from "../../i18n/index.ts";
import { rewritten } from "../../i18n/phrases.ts";
import { channels as zh } from "../../i18n/zh/channels.ts";
import "./channels.css";

/** Like `t`, for the words that only this page needs. */
export const c = dictionary({ "en": en, "zh-CN": zh });

/** A kind's title, or a label or a hint of its form. */
export const named = (english: string) => lookUp(c().forms, english) ?? english;

/** One of the daemon's sentences, which name commands, in the page's words. */
export const said = (text: string) => rewritten(text, c().phrases);

export const worded = <Answer>(request: Promise<Answer>) =>
  request.catch((error) => Promise.reject(new Error(said(error.message))));
