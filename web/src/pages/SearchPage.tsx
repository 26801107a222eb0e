import { route } from "../api/client";
import { poolOf } from "../api/pools";
import { useQuery } from "../api/query";
import type { List, SearchHit } from "../api/types";
import type { View } from "../lib/view";
import { Inspector } from "../panels/Inspector";
import { Badge } from "../ui/Badge";
import { Link } from "../ui/Link";
import { Empty, Loaded } from "../ui/Loaded";
import { Table } from "../ui/Table";

function destination(hit: SearchHit): View {
  const place = poolOf(hit, hit.cluster) ?? { cluster: hit.cluster ?? undefined };
  return ["Node", "Machine", "NodeClaim", "Instance"].includes(hit.kind) ? { ...place, node: hit.name } : place;
}

export function SearchPage({ text }: { text: string }) {
  const hits = useQuery<List<SearchHit> & { suggestions: string[] }>(route("search", { q: text }));
  return (
    <div class="page">
      <main>
        <h1>Results for “{text}”</h1>
        <section class="card">
          <Loaded query={hits}>
            {({ items, next, suggestions }) =>
              items.length === 0 ? (
                <Empty title="Nothing in the log has this name">
                  {suggestions.length > 0 ? (
                    <>
                      Did you mean
                      {suggestions.map((q) => (
                        <p key={q}>
                          <Link to={{ q }}>{q}</Link>
                        </p>
                      ))}
                    </>
                  ) : (
                    "Try a part of a Node's, Machine's, pool's or cluster's name, an instance ID or an IP address."
                  )}
                </Empty>
              ) : (
                <>
                  <Table columns={["Name", "Kind", "Pool", "Cluster"]}>
                    {items.map((hit, index) => (
                      <Hit key={index} hit={hit} />
                    ))}
                  </Table>
                  {next !== null && <p class="more muted">There are more. Type more of the name.</p>}
                </>
              )
            }
          </Loaded>
        </section>
      </main>
      <Inspector />
    </div>
  );
}

function Hit({ hit }: { hit: SearchHit }) {
  const pool = poolOf(hit, hit.cluster);
  return (
    <tr>
      <td>
        <span class="row">
          <Link to={destination(hit)} class="name">
            {hit.name}
          </Link>
          {hit.gone && <Badge tone="quiet">gone</Badge>}
          {hit.matched !== hit.name && <span class="muted">{hit.matched}</span>}
        </span>
      </td>
      <td>{hit.kind}</td>
      <td>{pool && <Link to={pool}>{hit.pool}</Link>}</td>
      <td>{hit.cluster && <Link to={{ cluster: hit.cluster }}>{hit.cluster}</Link>}</td>
    </tr>
  );
}
