import { getList, route } from "../api/client";
import { useHead } from "../api/head";
import { useAnswer, useList } from "../api/query";
import type { Cluster, FleetPool, LogEvent } from "../api/types";
import { day, durationText, millis } from "../lib/time";
import { useView } from "../lib/view";
import { grouped } from "../lib/words";
import { Inspector } from "../panels/Inspector";
import { ClusterTable } from "../tables/ClusterTable";
import { FindingTable } from "../tables/FindingTable";
import { PoolTable } from "../tables/PoolTable";
import { Link } from "../ui/Link";
import { Empty, Loaded } from "../ui/Loaded";

const filters: { key?: string; label: string; test: (pool: FleetPool) => boolean }[] = [
  { label: "All pools", test: () => true },
  { key: "findings", label: "With open findings", test: (pool) => pool.openFindings.length > 0 },
  { key: "outdated", label: "With Nodes on an old version", test: (pool) => pool.outdatedNodes > 0 },
  { key: "below", label: "With time below desired", test: (pool) => pool.belowDesiredSeconds > 0 },
];

/** The pools over the last day, or since the first object if the log is younger. */
async function loadFleet(clock: number, signal: AbortSignal): Promise<{ pools: FleetPool[]; period: string }> {
  const [first] = (await getList<LogEvent>(route("events", { type: "object.added" }), signal, 1)).items;
  const age = first ? clock - millis(first.time) : 0;
  const isYoung = age > 0 && age < day;
  const { items } = await getList<FleetPool>(route("fleet", { from: isYoung ? first?.time : undefined }), signal);
  return { pools: items, period: isYoung ? durationText(age) : "24h" };
}

export function FleetPage() {
  const clock = millis(useHead().at);
  const fleet = useAnswer("fleet", (signal) => loadFleet(clock, signal));
  const clusters = useList<Cluster>(route("clusters"));
  return (
    <div class="page">
      <main>
        <h1>Fleet</h1>
        <Loaded query={fleet}>{(data) => (data.pools.length > 0 ? <Pools {...data} /> : <NoPools />)}</Loaded>
        <div class="beside">
          <section class="card" aria-label="Latest findings">
            <h2>Latest findings</h2>
            <FindingTable filter={{}} first={10} />
          </section>
          <section class="card" aria-label="Clusters">
            <h2>Clusters</h2>
            <Loaded query={clusters}>{({ items }) => <ClusterTable clusters={items} />}</Loaded>
          </section>
        </div>
      </main>
      <Inspector />
    </div>
  );
}

function Pools({ pools, period }: { pools: FleetPool[]; period: string }) {
  const { show } = useView();
  const shown = pools.filter(filters.find(({ key }) => key === show)?.test ?? Boolean);
  return (
    <>
      <nav class="tiles" aria-label="Which pools">
        {filters.map(({ key, label, test }) => (
          <Link key={label} to={{ show: key }} class="card" aria-current={key === show}>
            <strong>{grouped(pools.filter(test).length)}</strong>
            {label}
          </Link>
        ))}
      </nav>
      <section class="card" aria-label="Pools">
        {shown.length > 0 ? <PoolTable pools={shown} period={period} /> : <Empty title="No such pool" />}
      </section>
    </>
  );
}

function NoPools() {
  return (
    <section class="card">
      <Empty title="No pools yet">
        <p>Watch a cluster, or import a recording. This page fills by itself.</p>
        <pre>{`poolbook serve --data store --kubeconfig ~/.kube/config\npoolbook import --server ${location.origin} FILE`}</pre>
        <p>Search still finds a pool that was deleted.</p>
      </Empty>
    </section>
  );
}
