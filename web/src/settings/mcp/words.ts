import { mcp as en } from "../../i18n/en/mcp.ts";
import { dictionary } from "../../i18n/index.ts";
import { mcp as zh } from "../../i18n/zh/mcp.ts";
import { wording } from "../wording.ts";
import "../../styles/connections.css";
import "./mcp.css";

/** Like `t`, for the words that only this page needs. */
export const m = dictionary({ "en": en, "zh-CN": zh });

export const { said, worded } = wording(m);
