const DAY = new Intl.DateTimeFormat("zh-CN", { dateStyle: "full", timeZone: "UTC" });

/** A time as `shown` writes it, in src/gillie/times. */
export const inChinese = (shown: string) =>
  shown.replace(/^\w{3} (\d+ \w{3} \d{4}),/, (found, day) => {
    const time = Date.parse(`${day} UTC`);
    return isNaN(time) ? found : DAY.format(time);
  });
