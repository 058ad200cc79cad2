import { channels as en } from "../../i18n/en/channels.ts";
import { dictionary, lookUp } from "../../i18n/index.ts";
import { channels as zh } from "../../i18n/zh/channels.ts";
import { wording } from "../wording.ts";
import "./channels.css";

/** Like `t`, for the words that only this page needs. */
export const c = dictionary({ "en": en, "zh-CN": zh });

/** A kind's title, or a label or a hint of its form. */
export const named = (english: string) => lookUp(c().forms, english) ?? english;

export const { said, worded } = wording(c);
