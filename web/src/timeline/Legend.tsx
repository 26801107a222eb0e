import type { NodeState, Segment } from "../api/types";

export const stateNames: Record<NodeState, string> = {
  ready: "Ready",
  launching: "Launching",
  notReady: "NotReady",
  unhealthy: "Unhealthy",
  cordoned: "Cordoned",
};

const versionColours = 4;

/** Ready is plain, in its version's colour. Each other state has a pattern. */
export function segmentClass({ state, version }: Pick<Segment, "state" | "version">, versions: string[]): string {
  return `segment ${state} version-${Math.max(0, versions.indexOf(version ?? "")) % versionColours}`;
}

export function Legend({ versions }: { versions: string[] }) {
  return (
    <ul class="toolbar legend" aria-label="Legend">
      {versions.map((version) => (
        <li key={version} class="row">
          <i class={segmentClass({ state: "ready", version }, versions)} />
          Ready, {version}
        </li>
      ))}
      {Object.entries(stateNames)
        .filter(([state]) => state !== "ready")
        .map(([state, name]) => (
          <li key={state} class="row">
            <i class={`segment ${state}`} />
            {name}
          </li>
        ))}
      <li class="row">
        <i class="segment ready version-0 unlisted" />
        Not in the pool&apos;s list
      </li>
    </ul>
  );
}
