import { useHead } from "../api/head";
import { poolRoute, type PoolRef } from "../api/pools";
import { useQuery } from "../api/query";
import type { Count, NodeRef, PoolDiff, Time } from "../api/types";
import { fullText, millis, timeOf } from "../lib/time";
import { useView } from "../lib/view";
import { showing } from "../timeline/span";
import { nodeStatusText } from "../ui/Badge";
import { Diff } from "../ui/Diff";
import { Facts } from "../ui/Facts";
import { Few } from "../ui/Few";
import { Link } from "../ui/Link";
import { Empty, Loaded } from "../ui/Loaded";
import { Uncovered, Unrecorded } from "../ui/Uncovered";
import { CloudChanges } from "./CloudChanges";

/** The group's changes are shown one by one, above. */
const isOfKubernetes = ({ kind }: { kind: string }): boolean => kind !== "AutoScalingGroup";

/** The moment before the pool last fell short of its desired size, if it did so by `cursor`. */
function lastHealthy(counts: Count[], cursor: Time): Time | undefined {
  let healthy: Time | undefined;
  counts.forEach((count, index) => {
    const before = counts[index - 1];
    const wasWhole = before?.desired && (before.ready ?? 0) >= before.desired;
    if (!wasWhole || (count.minReady ?? 0) >= (count.desired ?? 0) || millis(count.time) > millis(cursor)) return;
    // A step that sums up several changes does not say when it fell.
    healthy = count.minReady === count.maxReady ? timeOf(millis(count.time) - 1) : before.time;
  });
  return healthy;
}

/** The pool at the cursor against its last healthy moment, or against `since`. */
export function Compare({ pool, counts }: { pool: PoolRef; counts: Count[] }) {
  const view = useView();
  const clock = useHead().at;
  const healthy = lastHealthy(counts, view.at ?? clock);
  const since = view.since ?? healthy ?? counts[0]?.time;
  const diff = useQuery<PoolDiff>(since ? poolRoute(pool, "/diff", { from: since, to: view.at }) : null);
  if (!since) return <Empty title="The pool does not exist in this window" />;
  return (
    <Loaded query={diff}>
      {({ from, to, fields, nodesAdded, nodesRemoved, nodesChanged, unrecordedSeconds }) => (
        <>
          <h2>
            {view.since
              ? "Between two moments"
              : healthy
                ? "Since just before it last fell short"
                : "Since the start of the window"}
          </h2>
          <Facts
            of={{
              From: `${fullText(from.at)}, ${from.ready ?? 0} Ready`,
              To: `${fullText(to.at)}, ${to.ready ?? 0} Ready`,
            }}
          />
          <Uncovered moment={{ covered: from.covered && to.covered }} />
          <Unrecorded answer={{ unrecordedSeconds }} of="the time between them" />
          <p class="row">
            <Link
              class="button"
              to={{ ...view, since, show: "changes", ...showing({ from: millis(from.at), to: millis(to.at) + 1 }) }}
            >
              Zoom to it, and list the changes
            </Link>
            <Link class="button" to={{ ...view, since: to.at, at: undefined }}>
              Start at the cursor
            </Link>
          </p>
          <NodeChanges
            title="Nodes changed"
            nodes={nodesChanged.map((node) => [node.name, `${describe(node.old)} → ${describe(node.new)}`])}
          />
          <NodeChanges title="Nodes removed" nodes={nodesRemoved.map((node) => [node.name, describe(node)])} />
          <NodeChanges title="Nodes added" nodes={nodesAdded.map((node) => [node.name, describe(node)])} />
          <CloudChanges pool={pool} from={from.at} to={view.at && to.at} />
          {fields.some(isOfKubernetes) && (
            <section>
              <h3>Fields</h3>
              <Diff
                changes={fields.filter(isOfKubernetes).map((each) => ({ ...each, path: `${each.kind} ${each.field}` }))}
              />
            </section>
          )}
          {[fields.filter(isOfKubernetes), nodesAdded, nodesRemoved, nodesChanged].flat().length === 0 && (
            <Empty title="In Kubernetes it is the same at both moments" />
          )}
        </>
      )}
    </Loaded>
  );
}

const describe = (node: NodeRef): string => [nodeStatusText(node), node.version].filter(Boolean).join(", ");

function NodeChanges({ title, nodes }: { title: string; nodes: [name: string, detail: string][] }) {
  const view = useView();
  if (nodes.length === 0) return null;
  return (
    <section>
      <h3>{title}</h3>
      <Few of={nodes} first={5}>
        {(shown) =>
          shown.map(([node, detail]) => (
            <Link key={node} to={{ ...view, node }} class="entry">
              {node}
              <small>{detail}</small>
            </Link>
          ))
        }
      </Few>
    </section>
  );
}
