import { getJson, getList, route } from "../api/client";
import type { PoolRef } from "../api/pools";
import { useAnswer } from "../api/query";
import type { EventDiff, LogEvent, Time } from "../api/types";
import { millis, minute, timeOf } from "../lib/time";
import { useView } from "../lib/view";
import { ActorName } from "../ui/Actor";
import { Diff } from "../ui/Diff";
import { Link } from "../ui/Link";
import { Loaded } from "../ui/Loaded";
import { When } from "../ui/When";

/** Each is a whole description of the group, so a large pool's are large. */
const mostChanges = 5;
/** The cause comes before the fall, so the last change before `from` is shown too, if it is this recent. */
const lookBack = 15 * minute;

/** How the pool's group in the cloud changed, the latest first. A pool's diff holds only Kubernetes objects. */
export function CloudChanges({ pool, from, to }: { pool: PoolRef; from: Time; to: Time | undefined }) {
  const view = useView();
  const window = { from: timeOf(millis(from) - lookBack), to: to && timeOf(millis(to) + 1) };
  const url = route("events", { type: "cloud.state", ...pool, ...window, order: "desc" });
  const isBefore = ({ time }: { time: Time }) => millis(time) < millis(from);
  const query = useAnswer(url, async (signal) => {
    const { items, next } = await getList<LogEvent>(url, signal, mostChanges);
    const before = items.find(isBefore);
    const shown = items.filter((item) => !isBefore(item) || item === before);
    const diffs = await Promise.all(shown.map(({ seq }) => getJson<EventDiff>(route(`events/${seq}/diff`), signal)));
    return { diffs, hasMore: next !== null && !before };
  });
  return (
    <Loaded query={query}>
      {({ diffs, hasMore }) =>
        diffs.length > 0 && (
          <section aria-label="In the cloud">
            <h3>In the cloud{hasMore && `: the last ${mostChanges} changes`}</h3>
            {diffs.map(({ seq, time, subject, actor, previousSeq, changes }) => (
              <div key={seq}>
                <Link to={{ ...view, event: String(seq) }} class="entry spread">
                  <span>
                    {subject?.kind} {subject?.name} {previousSeq === null && "was first seen"}
                    <small>
                      <ActorName actor={actor} />
                    </small>
                  </span>
                  <span class="muted">
                    {isBefore({ time }) && "just before, "}
                    <When time={time} />
                  </span>
                </Link>
                {previousSeq !== null && <Diff changes={changes} />}
              </div>
            ))}
          </section>
        )
      }
    </Loaded>
  );
}
