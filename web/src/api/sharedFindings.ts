import { getList, route, type Parameters } from "./client";
import { useAnswer } from "./query";
import type { Finding } from "./types";

/** A health check or a control plane serves many pools, so these can bear on a pool without naming one. */
const sharedTypes = ["RemediationBlocked", "RemediationStorm", "QuorumLost"];
const none: Finding[] = [];

/** Those of a cluster that stood open in a window and name no pool, the latest first. */
export function useSharedFindings(cluster: string | undefined, window: Parameters): Finding[] {
  const urls = sharedTypes.map((type) => route("findings", { cluster, type, ...window }));
  const query = useAnswer(cluster ? urls.join() : null, async (signal) =>
    (await Promise.all(urls.map((url) => getList<Finding>(url, signal))))
      .flatMap((list) => list.items.filter((finding) => finding.pool === null))
      .toSorted((a, b) => b.openedAt.localeCompare(a.openedAt)),
  );
  return query.data ?? none;
}
