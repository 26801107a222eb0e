from support.poolbook import eventually

PATHS = {
    "Deployment": "/apis/apps/v1/namespaces/default/deployments",
    "ReplicationController": "/api/v1/namespaces/default/replicationcontrollers",
}


def add_workload(fleet, kind, name, role):
    pods = {"app": name}
    template = {"metadata": {"labels": pods}, "spec": {"containers": [{"name": "pause", "image": "pause"}]}}
    spec = {"replicas": 1, "selector": {"matchLabels": pods} if kind == "Deployment" else pods, "template": template}
    fleet.workload.call("POST", PATHS[kind], {"metadata": {"name": name, "labels": {"role": role}}, "spec": spec})


def canaries(recorder):
    cluster = recorder.get(f"/v1/clusters/{recorder.fleet.source}")
    return {each["name"]: each["available"] for each in cluster["canaries"]}


def test_just_the_selected_canaries_are_followed(fleet, watch):
    add_workload(fleet, "Deployment", "web", "canary")
    add_workload(fleet, "ReplicationController", "old", "canary")
    add_workload(fleet, "Deployment", "shop", "business")
    recorder = watch("--canary-selector", "role in (canary, probe)")
    assert canaries(recorder) == {"Deployment/default/web": False, "ReplicationController/default/old": False}
    status = {"replicas": 1, "readyReplicas": 1, "availableReplicas": 1}
    fleet.workload.call("PATCH", PATHS["ReplicationController"] + "/old/status", {"status": status})
    eventually(lambda: canaries(recorder)["ReplicationController/default/old"])
    recorder.stop()

    recorder = watch("--canary-selector", "role=business")
    assert canaries(recorder) == {"Deployment/default/shop": False}
    recorder.stop()

    recorder = watch()
    eventually(lambda: canaries(recorder) == {})


def test_a_malformed_selector_is_refused(refusal_of):
    assert "--canary-selector" in refusal_of("--canary-selector", "role in (canary")
