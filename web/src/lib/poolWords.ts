import type { InPool, Operation, Strategy } from "../api/types";
import { bareName, capitalised } from "./words";

export const poolText = ({ pool, poolKind }: InPool): string => `${poolKind ?? ""} ${bareName(pool ?? "")}`;

/** A digest stands for a value that is too long to keep, and tells a reader nothing. */
const isDigest = (value: Operation["old"]): boolean => String(value).startsWith("sha256:");

export function operationText(operation: Pick<Operation, "type" | "old" | "new" | "changes">): string {
  const [first, ...others] = operation.type === "rollout" ? operation.changes : [];
  const hasValues = !isDigest(operation.old) && !isDigest(operation.new);
  return [
    capitalised(operation.type),
    first && ` of ${first}`,
    hasValues && operation.old !== null && ` from ${operation.old}`,
    hasValues && ` to ${operation.new ?? "unset"}`,
    ...others.map((path) => `, and ${path}`),
  ]
    .filter(Boolean)
    .join("");
}

export function strategyText({ maxSurge, maxUnavailable, onDelete }: Strategy): string {
  return [
    onDelete && "waits for old Machines to be deleted",
    maxSurge !== null && `maxSurge ${maxSurge}`,
    maxUnavailable !== null && `maxUnavailable ${maxUnavailable}`,
  ]
    .filter(Boolean)
    .join(", ");
}
