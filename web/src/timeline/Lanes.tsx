import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { plural } from "../lib/words";
import { LaneRow, type LaneLook } from "./LaneRow";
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

/** One lane for each Node. Only those in view are drawn. */
export function Lanes({ data, look, onScroll }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const [first, setFirst] = useState(0);
  const follow = () => {
    const lane = Math.floor((scroller.current?.scrollTop ?? 0) / lanePixels);
    setFirst(lane);
    onScroll(lane);
  };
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
            ? `Nodes ${first + 1}–${Math.min(first + lanesInView, data.laneCount)} of ${data.laneCount.toLocaleString("en")}`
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
            <LaneRow key={position} lane={lane} top={position * lanePixels} look={look} />
          ))}
        </div>
      </div>
    </>
  );
}
