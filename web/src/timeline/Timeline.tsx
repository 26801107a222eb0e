import { useCallback, useMemo, useRef } from "preact/hooks";
import type { PoolRef } from "../api/pools";
import { millis } from "../lib/time";
import { useView } from "../lib/view";
import { Link } from "../ui/Link";
import { MomentField } from "../ui/MomentField";
import { Unrecorded } from "../ui/Uncovered";
import { CountChart } from "./CountChart";
import { Lanes } from "./Lanes";
import { Legend } from "./Legend";
import { MarkRows } from "./MarkRows";
import { Plot } from "./Plot";
import { showingAll, type Span } from "./span";
import type { LoadedTimeline, TimelineSource } from "./useTimeline";
import { useTimelineKeys, type Moves } from "./useTimelineKeys";

export function Timeline({ pool, data, source }: { pool: PoolRef; data: LoadedTimeline; source: TimelineSource }) {
  // The URL's window comes first, so that a zoom redraws what is at hand before the finer answer is here.
  const from = millis(source.window.from ?? "") || millis(data.from);
  const to = millis(source.window.to ?? "") || millis(data.to);
  const span = useMemo(() => ({ from, to }), [from, to]);
  const whole: Span = { from: millis(data.first), to: millis(data.clock) };
  const moves = useTimelineKeys(pool, span, whole);

  // A version keeps its colour while lanes come and go.
  const seen = useRef(new Set<string>());
  const versions = useMemo(() => {
    for (const { version } of data.lanes.flatMap((lane) => lane.segments)) if (version) seen.current.add(version);
    return [...seen.current];
  }, [data]);

  // The rows are kept as they are while the pointer and the cursor move.
  const { scrollTo } = source;
  const rows = useCallback(
    (width: number) => (
      <>
        <CountChart span={span} data={data} />
        <MarkRows span={span} data={data} width={width} />
        <Lanes data={data} look={{ span, width, versions }} onScroll={scrollTo} />
      </>
    ),
    [span, data, versions, scrollTo],
  );

  return (
    <section class="card timeline" aria-label="Timeline">
      <Toolbar moves={moves} />
      <Plot span={span} data={data}>
        {rows}
      </Plot>
      <Legend versions={versions} />
      <Unrecorded answer={data} />
    </section>
  );
}

function Toolbar({ moves }: { moves: Moves }) {
  const view = useView();
  return (
    <header class="toolbar">
      <nav class="group" aria-label="Window">
        {["15m", "1h", "6h", "1d", "7d"].map((last) => (
          <Link key={last} to={{ ...view, ...showingAll, last }} class="button" aria-current={view.last === last}>
            {last}
          </Link>
        ))}
        <Link to={{ ...view, ...showingAll }} class="button" aria-current={!view.last && !view.from && !view.to}>
          All
        </Link>
      </nav>
      <div class="group">
        <button aria-label="Earlier" title="Earlier" onClick={() => moves.pan(-1)}>
          ‹
        </button>
        <button aria-label="Zoom out" title="Zoom out" onClick={() => moves.zoom(2)}>
          −
        </button>
        <button aria-label="Zoom in" title="Zoom in" onClick={() => moves.zoom(0.5)}>
          +
        </button>
        <button aria-label="Later" title="Later" onClick={() => moves.pan(1)}>
          ›
        </button>
      </div>
      <span class="hint muted">Drag to zoom, click to set the cursor</span>
      <MomentField reveal={moves.reveal} />
    </header>
  );
}
