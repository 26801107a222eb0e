import { route } from "../api/client";
import { useList } from "../api/query";
import type { HealthCheck, NodeRef } from "../api/types";
import { useView, withPanel } from "../lib/view";
import { capitalised } from "../lib/words";
import { Badge, type Tone } from "../ui/Badge";
import { Few } from "../ui/Few";
import { Link } from "../ui/Link";
import { Loaded } from "../ui/Loaded";
import { When } from "../ui/When";

type Target = HealthCheck["targets"][number];

const tones: Record<Target["verdict"], Tone> = {
  unhealthy: "critical",
  pending: "warning",
  unjudged: "quiet",
  healthy: "good",
};
const rank = (target: Target): number => Object.keys(tones).indexOf(target.verdict);

/** A cluster's checks at the cursor, and their Machines. With `nodes`, less those that only look at other Nodes. */
export function HealthChecks({
  cluster,
  nodes,
  class: className,
}: {
  cluster: string;
  nodes?: NodeRef[];
  class?: string;
}) {
  const checks = useList<HealthCheck>(route("healthchecks", { cluster, at: useView().at }));
  const names = nodes && new Set(nodes.map((node) => node.name));
  const concerns = ({ targets }: HealthCheck) =>
    !names?.size || targets.some(({ node }) => node === null || names.has(node));
  return (
    <Loaded query={checks}>
      {({ items }) =>
        items.filter(concerns).map((check) => <Check key={check.name} check={check} className={className} />)
      }
    </Loaded>
  );
}

function Check({ check, className }: { check: HealthCheck; className: string | undefined }) {
  const view = useView();
  return (
    <section class={className}>
      <h3>Health check {check.name}</h3>
      <p class="spread">
        <span>
          {check.healthy} of {check.expected} healthy, limit {check.limit.spec || "none"}
        </span>
        <Badge tone={check.remediationAllowed ? "good" : "warning"}>
          {check.remediationAllowed ? "may remediate" : "may not remediate"}
        </Badge>
      </p>
      <Few of={check.targets.toSorted((a, b) => rank(a) - rank(b))} first={6}>
        {(shown) =>
          shown.map(({ machine, verdict, message, nextCheck }) => (
            <Link key={machine} to={withPanel(view, { node: machine })} class="entry spread">
              <span>
                {machine}
                {message && <small>{capitalised(message)}</small>}
                {nextCheck && (
                  <small>
                    Unhealthy at <When time={nextCheck} />, unless it recovers
                  </small>
                )}
              </span>
              <Badge tone={tones[verdict]}>{verdict}</Badge>
            </Link>
          ))
        }
      </Few>
      {check.skipped.map(({ machine, reason }) => (
        <p key={machine} class="muted">
          {machine} is skipped: {reason}
        </p>
      ))}
    </section>
  );
}
