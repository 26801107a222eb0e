import { createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import { asProblem, getJson, route, type Problem } from "./client";
import type { Moment } from "./types";

const pollMilliseconds = 2000;
/** Every list of state says where the log ends. No cluster has this name, so this one is empty. */
const headRoute = route("clusters", { cluster: "-" });

/** The end of the log. Its clock is the page's "now". */
export interface Head extends Moment {
  /** Changes whenever answers may have: with the log, and after each loss of contact. */
  revision: string;
}

export const HeadContext = createContext<Head>({ at: "", seq: 0, covered: false, revision: "" });
export const useHead = (): Head => useContext(HeadContext);

/** Polls while the tab is visible. A stream would bring every heartbeat of the fleet, and the page needs none. */
export function useFollowedHead(): { head?: Head; problem?: Problem } {
  const [state, setState] = useState<{ head?: Head; problem?: Problem }>({});
  useEffect(() => {
    const stop = new AbortController();
    let failures = 0;
    let timer: number | undefined;
    const poll = async (isFirst: boolean) => {
      try {
        if (isFirst || !document.hidden) {
          const { at, seq, covered } = await getJson<Moment>(headRoute, stop.signal);
          const head = { at, seq, covered, revision: `${seq} ${at} ${covered} ${failures}` };
          setState((old) => (old.head?.revision === head.revision ? old : { head }));
        }
      } catch (error) {
        if (stop.signal.aborted) return;
        const problem = asProblem(error);
        failures += 1;
        setState((old) => ({ head: old.head, problem }));
        if (needsToken(problem)) return; // Each further try would be logged as a refusal.
      }
      timer = setTimeout(() => void poll(false), pollMilliseconds);
    };
    void poll(true);
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, []);
  return state;
}

export function needsToken(problem: Problem): boolean {
  return problem.status === 401 || problem.status === 403;
}
