import { route, segments } from "../api/client";
import { useQuery } from "../api/query";
import type { Cluster, NodeRef, Tally } from "../api/types";
import { useView, withPanel } from "../lib/view";
import { bareName, namespaceOf } from "../lib/words";
import { HealthChecks } from "../panels/HealthChecks";
import { Inspector, ToolLinks } from "../panels/Inspector";
import { Quorum, ZoneLoss } from "../tables/ClusterTable";
import { Records } from "../tables/Records";
import { NodeStatus } from "../ui/Badge";
import { Link } from "../ui/Link";
import { Empty, Loaded } from "../ui/Loaded";
import { MomentField } from "../ui/MomentField";
import { Uncovered } from "../ui/Uncovered";

export function ClusterPage({ cluster }: { cluster: string }) {
  const { at, from, to } = useView();
  const state = useQuery<Cluster>(route(`clusters/${segments(cluster)}`, { at }));
  const absent = (
    <section class="card">
      <Empty title={`There is no cluster ${cluster} at this moment`} />
    </section>
  );
  return (
    <div class="page">
      <main>
        <header class="title">
          <div>
            <nav class="crumbs" aria-label="Breadcrumb">
              <Link to={{}}>Fleet</Link>
              <span>{namespaceOf(cluster)}</span>
            </nav>
            <h1>{bareName(cluster)}</h1>
          </div>
          <MomentField />
          <ToolLinks tools={["whatif", "export"]} />
        </header>
        <Loaded query={state} absent={absent}>
          {(data) => <Topology cluster={data} />}
        </Loaded>
        <HealthChecks cluster={cluster} class="card padded" />
        <Records history={`clusters/${segments(cluster)}/history`} filter={{ cluster }} window={{ from, to }} />
      </main>
      <Inspector window={{ from, to }} />
    </div>
  );
}

function Topology({ cluster }: { cluster: Cluster }) {
  const { at } = useView();
  const { controlPlane, workers, pools = [] } = cluster;
  const members = controlPlane.nodes ?? [];
  const named = Object.keys({ ...controlPlane.zones, ...workers.zones }).toSorted();
  const zones = members.some((node) => node.zone === null) ? [...named, null] : named;
  return (
    <section class="card" aria-label="Control plane">
      <header class="toolbar">
        <h2>Control plane</h2>
        <Quorum of={controlPlane} />
        <ZoneLoss of={controlPlane} />
      </header>
      <Uncovered moment={cluster} />
      {zones.length === 0 && <Empty title="No Node with a zone at this moment" />}
      <div class="zones">
        {zones.map((zone) => (
          <Zone
            key={zone}
            name={zone}
            members={members.filter((node) => node.zone === zone)}
            workers={zone === null ? undefined : workers.zones[zone]}
          />
        ))}
      </div>
      <footer class="toolbar">
        <span class="muted">
          {workers.ready} of {workers.replicas} workers Ready{pools.length > 0 && ", with the pools"}
        </span>
        {pools.map((pool) => (
          <Link key={pool} to={{ pool, at }} class="name">
            {bareName(pool)}
          </Link>
        ))}
      </footer>
    </section>
  );
}

function Zone({ name, members, workers }: { name: string | null; members: NodeRef[]; workers: Tally | undefined }) {
  const view = useView();
  return (
    <div class="zone">
      <h3>{name ?? "No zone"}</h3>
      <ul>
        {members.map((node) => (
          <li key={node.name}>
            <Link to={withPanel(view, { node: node.name })} class="name">
              {node.name}
            </Link>
            <span class="row">
              <NodeStatus node={node} />
              <span class="muted">{node.version}</span>
            </span>
          </li>
        ))}
        {members.length === 0 && <li class="vacant muted">No member</li>}
      </ul>
      <p class="muted">
        {workers ? `${workers.ready} of ${workers.replicas} workers Ready` : name !== null && "No workers"}
      </p>
    </div>
  );
}
