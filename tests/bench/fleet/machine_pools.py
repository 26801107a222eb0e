"""MachinePools, whose Machines only mirror the list of instances."""

from dataclasses import dataclass

from bench.fleet.objects import CAPI, OF_MACHINE_POOLS, VERSION, Json, condition
from bench.fleet.pools import Member, Pool
from bench.fleet.simulation import Host, Process


@dataclass(eq=False)
class Instance(Member):
    machine: Json


class MachinePool(Pool[Instance]):
    def create(self) -> None:
        self._body = self.world.make(OF_MACHINE_POOLS, "MachinePool", self.name, self.cluster)
        template = self._body["spec"]["template"]["spec"]
        template.update(clusterName=self.cluster, version=VERSION)
        template["infrastructureRef"]["name"] = self.name
        self.report("ADDED")
        self.add_health_check({f"{CAPI}/pool-name": self.name})

    def report(self, change: str = "MODIFIED") -> None:
        ready = sum(each.is_ready for each in self.members)
        provider_ids = [each.host.provider_id for each in self.members]
        self._body["spec"].update(replicas=self.desired, providerIDList=provider_ids)
        self._body["status"].update(replicas=len(self.members), readyReplicas=ready, availableReplicas=ready)
        self._body["status"]["nodeRefs"] = [
            {"apiVersion": "v1", "kind": "Node", "name": metadata["name"], "uid": metadata["uid"]}
            for metadata in (each.node.body["metadata"] for each in self.members if each.node)
        ]
        self.world.write(self._body, change)

    def launch(self, host: Host) -> Process:
        name = f"{self.name}-{host.number:x}"
        member = Instance(host, self.world.make(OF_MACHINE_POOLS, "Machine", name, self.cluster))
        member.machine["metadata"]["labels"][f"{CAPI}/pool-name"] = self.name
        member.machine["spec"]["providerID"] = host.provider_id
        del member.machine["status"]["nodeRef"]
        self.members.append(member)
        self.world.write(member.machine, "ADDED")
        if len(self.members) == self.desired:  # The cloud lists the instances of one scale-up together.
            self.report()
        yield self.boot_seconds()
        member.node = self.world.register(self.cluster, host, {}, self.node_annotations(name, self._body))
        member.machine["status"]["nodeRef"] = {"name": host.name}
        self.world.write(member.machine)
        self.report()

    def remove(self, member: Instance) -> Process:
        assert member.node
        self.world.edit_spec(member.node, unschedulable=True)
        self.members.remove(member)
        self.report()
        self.world.write(member.machine, "DELETED")
        yield 1
        self.world.delete(member.node)

    def show_verdict(self, member: Instance, is_healthy: bool) -> None:
        reason = "HealthCheckSucceeded" if is_healthy else "UnhealthyNode"
        verdict = condition(member.machine, "HealthCheckSucceeded")
        verdict.update(status=str(is_healthy), reason=reason, lastTransitionTime=self.world.stamp())
        self.world.write(member.machine)
