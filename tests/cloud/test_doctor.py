import json

from cloud.aws import REGION, element
from support.doctor import Checkup

AREA = f"aws {REGION}"


def test_doctor_names_the_missing_permissions_and_takes_no_message(moto, tmp_path):
    moto.create_groups("web")
    queue = moto.sqs("CreateQueue", QueueName="events")["QueueUrl"]
    moto.sqs("SendMessage", QueueUrl=queue, MessageBody="{}")
    moto.call("iam", "CreateUser", UserName="poolbook")
    made = moto.call("iam", "CreateAccessKey", UserName="poolbook")
    key = {"AWS_ACCESS_KEY_ID": element("AccessKeyId", made), "AWS_REGION": REGION}

    def examine(*allowed, status=1, secret=element("SecretAccessKey", made)):
        policy = json.dumps(
            {
                "Version": "2012-10-17",
                "Statement": [{"Effect": "Allow", "Action": ["sts:*", *allowed], "Resource": "*"}],
            }
        )
        moto.call("iam", "PutUserPolicy", UserName="poolbook", PolicyName="some", PolicyDocument=policy)
        moto.control("reset-auth", b"0")
        flags = ["--aws-poll", "60s", "--aws-sqs-queue", queue]
        checkup = Checkup(tmp_path / "store", *flags, status=status, env=key | {"AWS_SECRET_ACCESS_KEY": secret})
        moto.control("reset-auth", b"inf")
        return checkup

    needed = ["autoscaling:DescribeAutoScalingGroups", "sqs:ReceiveMessage", "sqs:DeleteMessage"]
    whole = examine(*needed, "sqs:DeleteMessageBatch", status=0)  # moto takes an action's name for its permission.
    assert whole.detail(AREA, "credentials") == "of the account 123456789012"
    assert whole.detail(AREA, needed[0]) == "groups found: 1"
    assert [check["remedy"].split()[1] for check in examine().values() if check["status"] == "failed"] == needed
    assert "SignatureDoesNotMatch" in examine(secret="wrong").detail(AREA, "credentials")

    [message] = moto.sqs("ReceiveMessage", QueueUrl=queue, AttributeNames=["All"])["Messages"]
    assert message["Attributes"]["ApproximateReceiveCount"] == "1"
