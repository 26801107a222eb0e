import { useCallback, useState } from "preact/hooks";
import { getJson, route, segments } from "../api/client";
import { useHead } from "../api/head";
import { useAnswer, type Query } from "../api/query";
import type { Timeline } from "../api/types";
import { millis, parseDuration, timeOf } from "../lib/time";
import { useView } from "../lib/view";
import type { Window } from "./span";

const buckets = 200;
/** Lanes are fetched three pages at a time: the one in view and its neighbours. */
const lanePage = 25;

export type LoadedTimeline = Timeline & { laneOffset: number };

export interface TimelineSource {
  window: Window;
  query: Query<LoadedTimeline>;
  /** Says which lane is the first in view. */
  scrollTo: (lane: number) => void;
}

/** The server's summary of the window that the URL names. */
export function useTimeline(pool: string): TimelineSource {
  const view = useView();
  const clock = useHead().at;
  const [laneOffset, setLaneOffset] = useState(0);
  const last = parseDuration(view.last ?? "");
  const window = last ? { from: timeOf(millis(clock) - last) } : { from: view.from, to: view.to };
  const url = route(`pools/${segments(pool)}/timeline`, { ...window, buckets, laneOffset, laneLimit: 3 * lanePage });
  return {
    window,
    query: useAnswer(url, async (signal) => ({ ...(await getJson<Timeline>(url, signal)), laneOffset })),
    scrollTo: useCallback((lane: number) => setLaneOffset(Math.max(0, Math.floor(lane / lanePage) - 1) * lanePage), []),
  };
}
