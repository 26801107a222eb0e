def spot_warning(instance):
    return {
        "id": f"warning-of-{instance}",
        "detail-type": "EC2 Spot Instance Interruption Warning",
        "source": "aws.ec2",
        "account": "123456789012",
        "region": "eu-west-1",
        "time": "2026-01-31T03:12:00Z",
        "detail": {"instance-id": instance, "instance-action": "terminate"},
    }
