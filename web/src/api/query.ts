import { useEffect, useRef, useState } from "preact/hooks";
import { asProblem, getJson, getList, type Problem } from "./client";
import { useHead } from "./head";
import type { List } from "./types";

/** Before it is refreshed, an answer rests this many times as long as it took. */
const restFactor = 4;

export interface Query<T> {
  data?: T;
  problem?: Problem;
  /** What is here answers an earlier question, and is shown until the next answer comes. */
  stale: boolean;
}

/**
 * Asks again when the question or the log changes. One request is under way at a time, so dragging the cursor over a
 * busy log costs the server no more than it can answer. A null question asks nothing.
 */
export function useAnswer<T>(
  question: string | null,
  ask: (signal: AbortSignal) => Promise<T>,
  follow = true,
): Query<T> {
  const head = useHead();
  const revision = follow ? head.revision : "";
  const [answer, setAnswer] = useState<{ question: string; revision: string; data?: T; problem?: Problem }>();
  const underWay = useRef<AbortController | null>(null);
  const restUntil = useRef(0);

  useEffect(() => {
    const isRefresh = answer?.question === question;
    if (question === null || underWay.current || (isRefresh && answer.revision === revision)) return;
    const send = async () => {
      const start = performance.now();
      underWay.current = new AbortController();
      const result = await ask(underWay.current.signal).then(
        (data) => ({ data }),
        (error: unknown) => {
          const problem = asProblem(error);
          // While the server is away, its last answer to the same question is better than none.
          return problem.status === 0 && isRefresh && answer.data !== undefined ? { data: answer.data } : { problem };
        },
      );
      underWay.current = null;
      restUntil.current = performance.now() + restFactor * (performance.now() - start);
      setAnswer({ question, revision, ...result });
    };
    if (!isRefresh) {
      void send();
      return;
    }
    const timer = setTimeout(() => void send(), restUntil.current - performance.now());
    return () => clearTimeout(timer);
  });
  useEffect(() => () => underWay.current?.abort(), []);

  if (question === null) return { stale: false };
  return { data: answer?.data, problem: answer?.problem, stale: answer?.question !== question };
}

export function useQuery<T>(url: string | null): Query<T> {
  return useAnswer(url, (signal) => getJson<T>(url ?? "", signal));
}

export function useList<T>(url: string, wanted = Infinity): Query<List<T>> {
  return useAnswer(`${wanted} ${url}`, (signal) => getList<T>(url, signal, wanted));
}
