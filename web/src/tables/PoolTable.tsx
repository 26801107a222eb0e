import type { FleetPool } from "../api/types";
import { durationText, second } from "../lib/time";
import { bareName, namespaceOf } from "../lib/words";
import { Sparkline } from "../timeline/Sparkline";
import { Badge, Glyph, VersionSpread } from "../ui/Badge";
import { Few } from "../ui/Few";
import { Link } from "../ui/Link";
import { Table } from "../ui/Table";
import { unrecordedText } from "../ui/Uncovered";

const isShort = ({ replicas }: FleetPool): boolean => replicas.ready < (replicas.desired ?? 0);

/** Pools in trouble come first: by their worst finding, and then those that are short of Nodes. */
function urgency(pool: FleetPool): number {
  const has = (severity: string) => pool.openFindings.some((finding) => finding.severity === severity);
  return 2 * [has("critical"), has("warning"), true].indexOf(true) + Number(!isShort(pool));
}

export function PoolTable({ pools, period }: { pools: FleetPool[]; period: string }) {
  return (
    <Few of={pools.toSorted((a, b) => urgency(a) - urgency(b))} first={50}>
      {(shown) => (
        <Table columns={["Pool", "Ready", `Last ${period}`, "Below desired", "Version", "Cluster", "Open findings"]}>
          {shown.map((pool) => (
            <Row key={pool.pool} pool={pool} />
          ))}
        </Table>
      )}
    </Few>
  );
}

function Row({ pool }: { pool: FleetPool }) {
  const namespace = namespaceOf(pool.pool);
  const types = pool.openFindings.map((finding) => finding.type);
  const oneOfEachType = pool.openFindings.filter((finding, index) => types.indexOf(finding.type) === index);
  return (
    <tr>
      <td>
        <Link to={{ pool: pool.pool }} class="name">
          <span class="muted">{namespace}/</span>
          {bareName(pool.pool)}
        </Link>
      </td>
      <td>
        <Glyph tone={isShort(pool) ? "warning" : "good"} /> <strong>{pool.replicas.ready}</strong> of{" "}
        {pool.replicas.desired ?? "—"}
      </td>
      <td>
        <Sparkline points={pool.recent} />
      </td>
      <td>
        {pool.belowDesiredSeconds > 0 ? (
          <span class="below">{durationText(pool.belowDesiredSeconds * second)}</span>
        ) : (
          <span class="muted dash">—</span>
        )}
        {pool.unrecordedSeconds > 0 && <p class="muted">{unrecordedText(pool.unrecordedSeconds)} not recorded</p>}
      </td>
      <td>
        <VersionSpread version={pool.version} />
      </td>
      <td>
        <Link to={{ cluster: `${namespace}/${bareName(pool.cluster)}` }}>{bareName(pool.cluster)}</Link>
      </td>
      <td class="wide">
        <span class="row">
          {oneOfEachType.map(({ id, type, severity, summary }) => {
            const count = types.filter((each) => each === type).length;
            return (
              <Link key={id} to={{ pool: pool.pool, finding: id }} title={summary}>
                <Badge tone={severity}>
                  {type}
                  {count > 1 && ` ×${count}`}
                </Badge>
              </Link>
            );
          })}
          {!pool.coveredAt && <Badge tone="quiet">not being recorded</Badge>}
          {pool.coveredAt && types.length === 0 && <span class="muted dash">—</span>}
        </span>
      </td>
    </tr>
  );
}
