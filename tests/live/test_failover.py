"""A writer and a standby that watch one fleet."""

from bucket.site import Site, agreed_checkpoint
from support.poolbook import eventually


def test_a_standby_takes_the_lease_and_resumes_the_watch(fleet, seaweed, kubeconfig_flags, tmp_path):
    lease = f"/apis/coordination.k8s.io/v1/namespaces/{fleet.namespace}/leases/writer"
    flags = [*kubeconfig_flags(True), "--namespace", fleet.namespace, "--lease", f"{fleet.namespace}/writer"]

    def holder():
        return (
            fleet.management.status_of(lease) == 200 and fleet.management.call("GET", lease)["spec"]["holderIdentity"]
        )

    def history(member):
        pools = [
            event for event in member.items("/v1/events", type="object.*") if event["data"]["kind"] == "MachinePool"
        ]
        return [(event["data"]["spec"]["replicas"], event.get("foundAfter")) for event in pools]

    with Site(seaweed, tmp_path) as site:
        writer, standby = [
            site.serve(name, *flags, "--takeover-after", "6s", "--advertise", f"http://{name}") for name in "ab"
        ]
        eventually(lambda: (holder() or "").startswith("http://a "))
        eventually(lambda: [pool for pool in standby.items("/v1/pools") if pool["covered"]])
        eventually(lambda: f"{site.url}/heartbeat" in seaweed.under(site.url))  # For one that cannot read the Lease.
        assert holder().startswith("http://a ") and "cannot use the Lease" not in writer.log()
        writer.kill()
        for replicas in (5, 7):
            fleet.scale(replicas)
        eventually(lambda: (holder() or "").startswith("http://b "))
        eventually(lambda: len(history(standby)) == 3 and standby.items("/v1/pools")[0]["covered"])

        [spans] = [source["spans"] for source in standby.items("/v1/coverage", source="management")]
        gap = next(span for before, span in zip(spans, spans[1:]) if before["covered"] and not span["covered"])
        assert "the last writer went silent" in gap["reason"]
        assert history(standby) == [
            (2, None),
            (5, gap["from"]),
            (7, gap["from"]),
        ]  # A new list would have missed the 5.
        assert fleet.management.call("GET", lease)["spec"]["leaseTransitions"] == 1
        agreed_checkpoint(standby, site.reader())
