import { useMemo } from "preact/hooks";
import type { Lane } from "../api/types";
import { durationText, millis } from "../lib/time";
import { useView, useViewWithoutCursor, withPanel } from "../lib/view";
import { bareName, classes } from "../lib/words";
import { Link } from "../ui/Link";
import { segmentClass, stateNames } from "./Legend";
import { fractionOf, placed, type Span } from "./span";
import { keyOf } from "./useChosenLane";

/** How wide a segment must be to carry its label. */
const leastPixels = { version: 48, state: 84 };

export interface LaneLook {
  span: Span;
  width: number;
  versions: string[];
}

const nameOf = (lane: Lane): string => bareName(keyOf(lane));

interface Props {
  lane: Lane;
  top: number;
  look: LaneLook;
  isChosen: boolean;
}

export function LaneRow({ lane, top, look, isChosen }: Props) {
  const view = useView();
  const node = keyOf(lane);
  const track = useMemo(() => <Track lane={lane} look={look} />, [lane, look]);
  return (
    <div class="strip lane" style={{ top }} aria-current={isChosen}>
      <Link to={withPanel(view, { node })} class="label" title={[node, lane.zone].filter(Boolean).join(", ")}>
        {nameOf(lane)}
      </Link>
      {track}
    </div>
  );
}

/** Choosing a segment opens its Node, and takes the cursor to where it began. */
function Track({ lane, look: { span, width, versions } }: { lane: Lane; look: LaneLook }) {
  const why = withPanel(useViewWithoutCursor(), { node: keyOf(lane) });
  return (
    <div class="track">
      {lane.segments.map((segment, index) => {
        const [from, to] = [millis(segment.from), millis(segment.to)];
        if (to < span.from || from > span.to) return null;
        const state = stateNames[segment.state];
        const details = [state, segment.version, !segment.listed && "not in the pool's list"]
          .filter(Boolean)
          .join(", ");
        const tip = `${nameOf(lane)}: ${details}, for ${durationText(to - from)}`;
        const [label, least] =
          segment.state === "ready" ? [segment.version, leastPixels.version] : [state, leastPixels.state];
        const hasRoom = segment.listed && (fractionOf(span, to) - fractionOf(span, from)) * width >= least;
        return (
          <Link
            key={index}
            to={{ ...why, at: segment.from }}
            tabIndex={-1}
            class={classes(segmentClass(segment, versions), !segment.listed && "unlisted")}
            style={placed(span, from, to)}
            data-tip={tip}
            aria-label={tip}
          >
            {hasRoom && <span>{label}</span>}
          </Link>
        );
      })}
    </div>
  );
}
