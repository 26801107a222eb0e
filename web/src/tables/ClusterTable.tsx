import type { Cluster } from "../api/types";
import { Badge } from "../ui/Badge";
import { Few } from "../ui/Few";
import { Link } from "../ui/Link";
import { Empty } from "../ui/Loaded";
import { Table } from "../ui/Table";

export function Quorum({ of: { quorum, ready, replicas } }: { of: Cluster["controlPlane"] }) {
  if (quorum === null) return <span class="muted">Managed, or not seen</span>;
  return (
    <Badge tone={!quorum ? "critical" : ready < replicas ? "warning" : "good"}>
      {quorum ? "Quorum" : "No quorum"}, {ready} of {replicas} Ready
    </Badge>
  );
}

export function ZoneLoss({ of: { survivesZoneLoss } }: { of: Cluster["controlPlane"] }) {
  if (survivesZoneLoss === null) return null;
  return survivesZoneLoss ? (
    <Badge tone="good">Survives the loss of a zone</Badge>
  ) : (
    <Badge tone="warning">Would not survive the loss of a zone</Badge>
  );
}

export function ClusterTable({ clusters }: { clusters: Cluster[] }) {
  if (clusters.length === 0) return <Empty title="No clusters" />;
  const isDown = (cluster: Cluster) => Number(cluster.controlPlane.quorum === false);
  return (
    <Few of={clusters.toSorted((a, b) => isDown(b) - isDown(a))} first={15}>
      {(shown) => (
        <Table columns={["Cluster", "Control plane", "Workers Ready"]}>
          {shown.map(({ namespace, name, controlPlane, workers }) => (
            <tr key={`${namespace}/${name}`}>
              <td>
                <Link to={{ cluster: `${namespace}/${name}` }} class="name">
                  <span class="muted">{namespace}/</span>
                  {name}
                </Link>
              </td>
              <td>
                <Quorum of={controlPlane} />
              </td>
              <td>
                {workers.ready} of {workers.replicas}
              </td>
            </tr>
          ))}
        </Table>
      )}
    </Few>
  );
}
