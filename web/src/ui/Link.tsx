import type { AnchorHTMLAttributes } from "preact";
import { go, href, type View } from "../lib/view";

/** A real link, so that it can be copied or opened in a new tab, which a plain click follows without a reload. */
export function Link({ to, ...attributes }: { to: View } & AnchorHTMLAttributes) {
  const onClick = (event: MouseEvent) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(to);
  };
  return <a {...attributes} href={href(to)} onClick={onClick} draggable={false} />;
}
