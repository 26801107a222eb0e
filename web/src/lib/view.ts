// All that the page shows is named by its URL's query. docs/web.md lists the keys.

import type { Finding, Subject } from "../api/types";
import { Store, useStore } from "./store";

const placeKeys = ["pool", "cluster", "q", "show"] as const;
const timeKeys = ["from", "to", "last", "at"] as const;
const panelKeys = ["panel", "since", "set", "finding", "action", "node", "event"] as const;
const keys = [...placeKeys, ...timeKeys, ...panelKeys];

export type View = Partial<Record<(typeof keys)[number], string>>;

function viewInLocation(): View {
  const query = new URLSearchParams(location.search);
  return Object.fromEntries(keys.map((key) => [key, query.get(key) || undefined]));
}

export function href(view: View): string {
  const readable = (value: string) => encodeURIComponent(value).replaceAll("%2F", "/").replaceAll("%3A", ":");
  const query = keys.flatMap((key) => (view[key] ? [`${key}=${readable(view[key])}`] : [])).join("&");
  return query ? `?${query}` : "./";
}

const current = new Store(viewInLocation());
let pendingReplace: number | undefined;

addEventListener("popstate", () => {
  clearTimeout(pendingReplace);
  current.set(viewInLocation());
});

export const useView = (): View => useStore(current);

const withoutCursor = new Store<View>({ ...current.value, at: undefined });
current.subscribe((view) => {
  const rest = { ...view, at: undefined };
  if (href(rest) !== href(withoutCursor.value)) withoutCursor.set(rest);
});

/** For what is costly to draw, and need not be drawn again as the cursor moves. */
export const useViewWithoutCursor = (): View => useStore(withoutCursor);

/** Goes to a view, as a step that Back undoes. */
export function go(view: View): void {
  if (href(view) === href(current.value)) return;
  clearTimeout(pendingReplace);
  history.replaceState(null, "", href(current.value));
  history.pushState(null, "", href(view));
  if (view.pool !== current.value.pool || view.cluster !== current.value.cluster) scrollTo(0, 0);
  current.set(view);
}

/** Changes the view in place. Browsers ration changes of the URL, so it follows once a drag rests. */
export function adjust(change: View): void {
  current.set({ ...current.value, ...change });
  clearTimeout(pendingReplace);
  pendingReplace = setTimeout(() => history.replaceState(null, "", href(current.value)), 120);
}

/** The same place and time with another panel, or none. */
export function withPanel(view: View, panel: View = {}): View {
  return { ...view, ...Object.fromEntries(panelKeys.map((key) => [key, undefined])), ...panel };
}

/** The page on which something is best seen: its pool's, else its cluster's, else the fleet's. */
export function homeOf(pool: string | null, subject: Subject): View {
  if (pool !== null) return { pool };
  return subject.namespace && subject.cluster ? { cluster: `${subject.namespace}/${subject.cluster}` } : {};
}

export function findingView(finding: Finding): View {
  return { ...homeOf(finding.pool, finding.subject), at: finding.openedAt, finding: finding.id };
}
