import { useHead } from "../api/head";
import type { Time } from "../api/types";
import { clockText, dateText, durationText, millis } from "../lib/time";

/** The date is left out on the day of the log's clock. */
export function When({ time }: { time: Time }) {
  const isToday = dateText(time) === dateText(useHead().at);
  return (
    <time dateTime={time} title={time}>
      {!isToday && <span class="muted">{dateText(time).slice(5)} </span>}
      {clockText(time)}
    </time>
  );
}

/** How long something stood open, or has so far. */
export function Lasted({ from, to }: { from: Time; to: Time | null }) {
  const clock = useHead().at;
  const length = durationText(Math.max(0, millis(to ?? clock) - millis(from)));
  return to === null ? <strong>open for {length}</strong> : <span class="muted">closed after {length}</span>;
}
