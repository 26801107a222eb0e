import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { grouped, plural } from "../lib/words";
import { LaneRow, type LaneLook } from "./LaneRow";
import { keyOf, useChosenLane } from "./useChosenLane";
import type { LoadedTimeline } from "./useTimeline";

const lanePixels = 22;
const lanesInView = 15;
/** Drawn beyond each edge, so that Tab always has a next lane to reach. */
const spareLanes = 4;

interface Props {
  data: LoadedTimeline;
  look: LaneLook;
  onScroll: (firstLane: number) => void;
}

/** Near the top, as the lower lanes may lie below the screen's edge. */
function bringIntoView(scroller: HTMLElement, position: number): void {
  const row = position - scroller.scrollTop / lanePixels;
  if (row <= -1 || row >= lanesInView) scroller.scrollTop = (position - 2) * lanePixels;
}

/** One lane for each Node. Only those in view are drawn. */
export function Lanes({ data, look, onScroll }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const [first, setFirst] = useState(0);
  const follow = () => {
    const lane = Math.floor((scroller.current?.scrollTop ?? 0) / lanePixels);
    setFirst(lane);
    onScroll(lane);
  };
  const chosen = useChosenLane(data);
  useLayoutEffect(() => {
    if (chosen && scroller.current) bringIntoView(scroller.current, chosen.position);
  }, [chosen]);
  // A zoom can leave fewer lanes than were scrolled past.
  useLayoutEffect(follow);

  const drawn = data.lanes
    .map((lane, index) => ({ lane, position: data.laneOffset + index }))
    .filter(({ position }) => position >= first - spareLanes && position <= first + lanesInView + spareLanes);
  return (
    <>
      <div class="strip lanes-heading">
        <span class="label">
          {data.laneCount > lanesInView
            ? `Nodes ${grouped(first + 1)}–${grouped(Math.min(first + lanesInView, data.laneCount))} of ${grouped(data.laneCount)}`
            : plural(data.laneCount, "Node")}
        </span>
      </div>
      <div
        class="lanes"
        ref={scroller}
        onScroll={follow}
        style={{ maxHeight: lanesInView * lanePixels }}
        role="group"
        aria-label="Nodes"
      >
        <div style={{ height: data.laneCount * lanePixels }}>
          {drawn.map(({ lane, position }) => (
            <LaneRow
              key={position}
              lane={lane}
              top={position * lanePixels}
              look={look}
              isChosen={keyOf(lane) === chosen?.key}
            />
          ))}
        </div>
      </div>
    </>
  );
}
