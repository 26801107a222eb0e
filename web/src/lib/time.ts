// The page speaks UTC, as the log and the API do, so that a link means the same to everyone who opens it.

import type { Time } from "../api/types";

export const second = 1000;
export const minute = 60 * second;
export const hour = 60 * minute;
export const day = 24 * hour;

const units: Record<string, number> = { d: day, h: hour, m: minute, s: second };

export const millis = (time: Time): number => Date.parse(time);
export const timeOf = (milliseconds: number): Time => new Date(milliseconds).toISOString().replace(".000Z", "Z");

export const dateText = (time: Time): string => time.slice(0, 10);
export const clockText = (time: Time): string => time.slice(11, 19);
export const fullText = (time: Time): string => `${dateText(time)} ${clockText(time)}`;

/** The two largest units, as in `1h 5m`. */
export function durationText(milliseconds: number): string {
  if (milliseconds < 9950) return `${Number((milliseconds / second).toFixed(1))}s`;
  let rest = Math.round(milliseconds / second) * second;
  const parts = Object.entries(units).map(([unit, size]) => {
    const count = Math.floor(rest / size);
    rest -= count * size;
    return count ? `${count}${unit}` : "";
  });
  const first = parts.findIndex(Boolean);
  return parts
    .slice(first, first + 2)
    .join(" ")
    .trim();
}

/** Reads `90s` or `1h30m`. */
export function parseDuration(text: string): number | undefined {
  if (!/^(\d{1,5}[dhms])+$/.test(text)) return undefined;
  return [...text.matchAll(/(\d+)(.)/g)].reduce(
    (sum, [, count, unit = ""]) => sum + Number(count) * (units[unit] ?? 0),
    0,
  );
}

/** Reads what a person types: `03:12` (the last such time), `-2h`, a date and time, or RFC 3339. */
export function parseMoment(text: string, clock: Time): Time | undefined {
  const now = millis(clock);
  let moment: number;
  if (text.startsWith("-")) {
    moment = now - (parseDuration(text.slice(1)) ?? NaN);
  } else if (/^\d?\d:\d\d(:\d\d)?$/.test(text)) {
    moment = millis(`${dateText(clock)}T${text.replace(/^\d:/, "0$&")}Z`);
    if (moment > now) moment -= day;
  } else {
    const [, date, time = "00:00", zone = "Z"] =
      /^(\d{4}-\d\d-\d\d)(?:[T ]([\d:.]+)(Z|[+-]\d\d:\d\d)?)?$/.exec(text) ?? [];
    moment = date ? millis(`${date}T${time}${zone}`) : NaN;
  }
  return Number.isNaN(moment) ? undefined : timeOf(moment);
}
