import { getJson, getList, route } from "../api/client";
import { isInPool, poolRoute, type PoolRef } from "../api/pools";
import { useAnswer } from "../api/query";
import type { Lane, Life, Timeline } from "../api/types";
import { useViewWithoutCursor } from "../lib/view";
import type { LoadedTimeline } from "./useTimeline";

const mostLanesInReply = 10_000;

export const keyOf = (lane: Lane): string => lane.node ?? (lane.providerID || (lane.machine ?? ""));

export interface ChosenLane {
  key: string;
  position: number;
}

function findAmong(lanes: Lane[], offset: number, matches: (lane: Lane) => boolean): ChosenLane | undefined {
  const lane = lanes.findLast(matches);
  return lane && { key: keyOf(lane), position: offset + lanes.indexOf(lane) };
}

/** `name` is whatever `why` takes, so it may be a Machine's or an address. Looks first among the lanes at hand. */
async function locate(pool: PoolRef, name: string, data: LoadedTimeline, signal: AbortSignal) {
  let found = findAmong(data.lanes, data.laneOffset, (lane) => keyOf(lane) === name);
  if (found) return found;

  const lives = (await getList<Life>(route("lives", { q: name }), signal)).items.filter((life) => isInPool(life, pool));
  if (lives.length === 0) return undefined;
  const matches = (lane: Lane) =>
    lives.some((life) =>
      lane.providerID ? life.providerID === lane.providerID : [life.node, life.machine].includes(keyOf(lane)),
    );
  found = findAmong(data.lanes, data.laneOffset, matches);
  if (data.lanes.length === data.laneCount) return found;

  const outline = { from: data.from, to: data.to, buckets: 1, laneLimit: mostLanesInReply };
  for (let laneOffset = 0; !found && laneOffset < data.laneCount; laneOffset += mostLanesInReply) {
    const url = poolRoute(pool, "/timeline", { ...outline, laneOffset });
    found = findAmong((await getJson<Timeline>(url, signal)).lanes, laneOffset, matches);
  }
  return found;
}

/** The chosen Node's lane, if the window has it. The result is a new object only for another Node or window. */
export function useChosenLane(data: LoadedTimeline): ChosenLane | undefined {
  const { pool = "", kind, cluster, node = "" } = useViewWithoutCursor();
  const question = node ? `${data.windowName} ${node}` : null;
  const answer = useAnswer(question, (signal) => locate({ pool, kind, cluster }, node, data, signal), false);
  return answer.stale ? undefined : answer.data;
}
