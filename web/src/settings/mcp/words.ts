import { mcp as en } from "../../i18n/en/mcp.ts";
import { dictionary } from "../../i18n/index.ts";
import { rewritten } from "../../i18n/phrases.ts";
import { mcp as zh } from "../../i18n/zh/mcp.ts";
import "../../styles/connections.css";
import "./mcp.css";

/** Like `t`, for the words that only this page needs. */
export const m = dictionary({ "en": en, "zh-CN": zh });

/** One of the daemon's sentences, which name commands, in the page's words. */
export const said = (text: string) => rewritten(text, m().phrases);

export const worded = <Answer>(request: Promise<Answer>) =>
  request.catch((error) => Promise.reject(new Error(said(error.message))));
