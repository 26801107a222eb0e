"""A namespace whose pools share their names, for the tests of the terminal, the replay tool and the web page.

Cluster prod has a MachinePool and a MachineDeployment called `workers`. Clusters prod and edge each have a NodePool
`default`. At 2m Karpenter replaces prod's claim `old` for drift. At 5m the deployment gets a new template, whose
Machine `md-new` never gets a Node, and edge's Node `e` fails. The log ends at 1h.
"""

from support.objects import CAPI, Fleet, stamp

KARPENTER = "karpenter.sh"
OF_DEFAULT = {f"metadata.labels[{KARPENTER}/nodepool]": "default"}


class Namesakes(Fleet):
    def of_kind(self, api_version, kind, name, source="management", **words):
        """Writes an object of a kind that Fleet has no word for."""
        key = f"{source} {kind}"
        is_new = (key, name) not in self.objects
        if is_new:
            metadata = {"name": name, "uid": f"{name}-{self.counter}", "creationTimestamp": stamp(self.seconds)}
            if source == "management":
                metadata["namespace"] = "team"
            self.objects[key, name] = {"apiVersion": api_version, "kind": kind, "metadata": metadata}
        return self.write(key, name, **words) | {"source": source, "type": "ADDED" if is_new else "MODIFIED"}

    def karpenter(self, cluster, kind, name, **words):
        return self.of_kind(f"{KARPENTER}/v1", kind, name, f"team/{cluster}", **words)

    def claim(self, cluster, name, node):
        status = {"status.providerID": f"aws:///zone-a/i-{node}", "status.nodeName": node}
        return [
            self.karpenter(cluster, "NodeClaim", name, **OF_DEFAULT, **status),
            self.write("node", node, **OF_DEFAULT) | {"source": f"team/{cluster}"},
        ]

    def deployment(self, template):
        words = {"cluster": "prod", "replicas": 1, "version": "v1.33.0"}
        words["spec.template.spec.infrastructureRef"] = f"{{kind: AWSMachineTemplate, name: {template}}}"
        owner = {"metadata.ownerReferences": "[{kind: MachineDeployment, name: workers}]"}
        label = {f"metadata.labels[{CAPI}/deployment-name]": "workers"}
        return [
            self.of_kind(f"{CAPI}/v1beta2", "MachineDeployment", "workers", **words),
            self.of_kind(f"{CAPI}/v1beta2", "MachineSet", f"workers-{template}", **words, **owner, **label),
        ]

    def machine(self, name, template, **words):
        words["metadata.ownerReferences"] = f"[{{kind: MachineSet, name: workers-{template}}}]"
        words[f"metadata.labels[{CAPI}/deployment-name]"] = "workers"
        words[f"metadata.labels[{CAPI}/set-name]"] = f"workers-{template}"
        return self.write("machine", name, **words, **{"spec.version": "v1.33.0"})


def namesakes():
    fleet = Namesakes()
    lines = [fleet.write("cluster", "prod"), fleet.write("cluster", "edge")]
    lines.append(fleet.write("pool", "workers", replicas=2, ids="a,b", refs="a,b"))
    lines += [fleet.write("node", node, owner="workers") for node in "ab"]
    lines += [*fleet.deployment("small"), fleet.machine("md-old", "small", id="m", node="m"), fleet.write("node", "m")]
    for cluster in ("prod", "edge"):
        lines.append(fleet.karpenter(cluster, "NodePool", "default", **{"spec.limits.cpu": "'100'"}))
    lines += fleet.claim("prod", "old", "k1") + fleet.claim("edge", "far", "e") + fleet.claim("edge", "near", "f")

    fleet.seconds = 120
    drifted = [{"type": "Drifted", "status": "True", "reason": "AMIDrift", "lastTransitionTime": stamp(120)}]
    drifted.append({**drifted[0], "type": "DisruptionReason", "reason": "Drifted"})
    lines.append(fleet.karpenter("prod", "NodeClaim", "old", **{"status.conditions": drifted}))
    lines += [*fleet.claim("prod", "new", "k2"), fleet.write("node", "k1", taints=f"{KARPENTER}/disrupted")]
    fleet.seconds = 150
    lines.append(fleet.karpenter("prod", "NodeClaim", "old", deleting=""))
    fleet.seconds = 180
    lines += [fleet.delete("node", "k1"), fleet.delete("team/prod NodeClaim", "old")]

    fleet.seconds = 300
    lines += [*fleet.deployment("large"), fleet.machine("md-new", "large")]
    lines.append(fleet.write("node", "e", Ready="False") | {"source": "team/edge"})
    fleet.seconds = 3600
    return [*lines, fleet.write("cluster", "prod")]
