import type { ComponentChildren } from "preact";
import type { NodeRef, Versions } from "../api/types";

const glyphs = { good: "✓", info: "●", warning: "▲", critical: "✕", quiet: "○" };
export type Tone = keyof typeof glyphs;

/** Each tone has a shape of its own, so that none rests on colour. */
export function Glyph({ tone }: { tone: Tone }) {
  return (
    <span class={`glyph ${tone}`} role="img" aria-label={tone}>
      {glyphs[tone]}
    </span>
  );
}

export function Badge({ tone, children }: { tone: Tone; children: ComponentChildren }) {
  return (
    <span class={`badge ${tone}`}>
      <Glyph tone={tone} />
      {children}
    </span>
  );
}

export const nodeStatusText = (node: NodeRef): string =>
  (node.ready ? "Ready" : "NotReady") + (node.cordoned ? ", cordoned" : "");

export function NodeStatus({ node }: { node: NodeRef }) {
  return <Badge tone={!node.ready ? "warning" : node.cordoned ? "quiet" : "good"}>{nodeStatusText(node)}</Badge>;
}

/** The wanted version, and how many Nodes run each other one. */
export function VersionSpread({ version }: { version: Versions }) {
  const others = Object.entries(version.nodes).filter(([name]) => name !== version.desired);
  return (
    <span class="row">
      {version.desired ?? (others.length === 0 && "—")}
      {others.map(([name, count]) => (
        <span key={name} class="badge quiet">
          {count} on {name}
        </span>
      ))}
    </span>
  );
}
