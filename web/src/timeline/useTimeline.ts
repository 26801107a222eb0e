import { useCallback, useState } from "preact/hooks";
import { getJson } from "../api/client";
import { useHead } from "../api/head";
import { poolRoute, type PoolRef } from "../api/pools";
import { useAnswer, type Query } from "../api/query";
import type { Timeline } from "../api/types";
import { millis, parseDuration, timeOf } from "../lib/time";
import { useView } from "../lib/view";
import type { Window } from "./span";

const buckets = 200;
/** Lanes are fetched three pages at a time: the one in view and its neighbours. */
const lanePage = 150;

export interface LoadedTimeline extends Timeline {
  laneOffset: number;
  /** The window as the URL names it, which stays the same while it follows the log. */
  windowName: string;
}

export interface TimelineSource {
  window: Window;
  query: Query<LoadedTimeline>;
  /** Says which lane is the first in view. */
  scrollTo: (lane: number) => void;
}

/** The server's summary of the window that the URL names. */
export function useTimeline(pool: PoolRef): TimelineSource {
  const view = useView();
  const clock = useHead().at;
  const [laneOffset, setLaneOffset] = useState(0);
  const last = parseDuration(view.last ?? "");
  const window = last ? { from: timeOf(millis(clock) - last) } : { from: view.from, to: view.to };
  const url = poolRoute(pool, "/timeline", { ...window, buckets, laneOffset, laneLimit: 3 * lanePage });
  const windowName = [view.from, view.to, view.last].join();
  return {
    window,
    query: useAnswer(url, async (signal) => ({ ...(await getJson<Timeline>(url, signal)), laneOffset, windowName })),
    scrollTo: useCallback((lane: number) => setLaneOffset(Math.max(0, Math.floor(lane / lanePage) - 1) * lanePage), []),
  };
}
