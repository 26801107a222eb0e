import { useHead } from "../api/head";
import type { FleetPool } from "../api/types";
import { millis } from "../lib/time";
import { fractionOf } from "./span";
import { between, corners } from "./steps";

type Point = FleetPool["recent"][number];

const wanted = (point: Point): number => Math.max(point.desired ?? 0, point.minReady ?? 0);

export function Sparkline({ points }: { points: Point[] }) {
  const clock = useHead().at;
  const span = { from: millis(points[0]?.time ?? clock), to: millis(clock) };
  const highest = Math.max(1, ...points.map(wanted));
  const lived = points.filter((point) => point.minReady !== null);
  const line = (value: (point: Point) => number) =>
    corners(
      lived.map((point) => ({ x: 100 * fractionOf(span, millis(point.time)), value: value(point) })),
      100,
      (each) => 96 - (90 * each) / highest,
    );
  const ready = line((point) => point.minReady ?? 0);
  return (
    <svg
      class="chart sparkline"
      viewBox="0 0 100 100"
      preserveAspectRatio="none"
      role="img"
      aria-label="Ready over time"
    >
      <polygon class="short" points={between(line(wanted), ready)} />
      <polygon
        class="area"
        points={between(
          ready,
          line(() => 0),
        )}
      />
      <polyline class="ready" points={ready.join(" ")} />
    </svg>
  );
}
