"""Audit entries and cloud records that go with the lines of support.objects.Fleet."""

import itertools

from support.objects import CAPI, NAMESPACE, stamp

IDS = itertools.count(1)
CONTROLLER = "system:serviceaccount:capi-system:capi-manager"


def entry(seconds, user, verb="patch", target="machinepools/workers", *, code=200, query="", took=0.01, **members):
    """`target` is `resource[/name[/subresource]]`, in the tests' namespace unless it is a Node."""
    ref = dict(zip(("resource", "name", "subresource"), target.split("/")))
    ref["apiVersion"] = "v1"
    if ref["resource"] not in ("nodes", "secrets", "serviceaccounts"):
        ref.update(apiGroup=CAPI, apiVersion="v1beta2")
    if ref["resource"] != "nodes":
        ref["namespace"] = NAMESPACE
    return {
        "kind": "Event",
        "apiVersion": "audit.k8s.io/v1",
        "auditID": f"id-{next(IDS)}",
        "stage": "ResponseComplete",
        "requestURI": f"/apis/{target}{query}",
        "verb": verb,
        "user": {"username": user},
        "objectRef": ref,
        "responseStatus": {"code": code},
        **members,
        "requestReceivedTimestamp": stamp(seconds),
        "stageTimestamp": stamp(seconds + took),
    }


def event_list(*entries):
    """As the webhook sends it, with items that do not name their kind."""
    items = [{key: value for key, value in each.items() if key not in ("kind", "apiVersion")} for each in entries]
    return {"kind": "EventList", "apiVersion": "audit.k8s.io/v1", "metadata": {}, "items": items}


def cloudtrail(seconds, user, service, call, parameters, **members):
    """A `user` with a dot in it is a service."""
    return {
        "eventID": f"id-{next(IDS)}",
        "eventTime": stamp(seconds),
        "eventSource": f"{service}.amazonaws.com",
        "eventName": call,
        "awsRegion": "eu-west-1",
        "recipientAccountId": "111122223333",
        "userIdentity": {"invokedBy" if "." in user else "arn": user},
        "requestParameters": parameters,
        **members,
    }


def resize(seconds, user, size, group="workers-asg", **members):
    parameters = {"autoScalingGroupName": group, "desiredCapacity": size}
    return cloudtrail(seconds, user, "autoscaling", "SetDesiredCapacity", parameters, **members)


def terminate(seconds, user, *instances, **members):
    parameters = {"instancesSet": {"items": [{"instanceId": f"i-{name}"} for name in instances]}}
    return cloudtrail(seconds, user, "ec2", "TerminateInstances", parameters, **members)
