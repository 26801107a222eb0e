"""moto, which stands in for AWS, and a mock for the faults and the endpoints that it lacks. Both are on loopback."""

import collections
import http.server
import json
import re
import sys
import threading
import urllib.error
import urllib.parse
import urllib.request

REGION = "eu-west-1"
SOURCE = f"aws:123456789012:{REGION}"

Request = collections.namedtuple("Request", "method path headers body")


def send(url, body, headers, method=None):
    """Returns the status and the body."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with opener.open(urllib.request.Request(url, body, headers, method=method), timeout=120) as reply:
            return reply.status, reply.read()
    except urllib.error.HTTPError as refusal:
        return refusal.status, refusal.read()


def element(name, xml):
    return re.search(f"<{name}>(.*?)</{name}>", xml).group(1)


class Moto:
    def __init__(self, url):
        self.url = url

    def _post(self, service, body, headers, region=REGION):
        # moto reads the service and the region from here, and checks no signature until it is told to.
        scope = f"AWS4-HMAC-SHA256 Credential=test/20260101/{region}/{service}/aws4_request, Signature=0"
        status, reply = send(self.url, body.encode(), {"Authorization": scope, **headers})
        assert status == 200, reply
        return reply.decode()

    def call(self, service, action, region=REGION, **parameters):
        return self._post(service, urllib.parse.urlencode({"Action": action, **parameters}), {}, region)

    def sqs(self, action, **parameters):
        headers = {"Content-Type": "application/x-amz-json-1.0", "X-Amz-Target": f"AmazonSQS.{action}"}
        return json.loads(self._post("sqs", json.dumps(parameters), headers))

    def control(self, path, body=b""):
        assert send(f"{self.url}/moto-api/{path}", body, {"Content-Type": "text/plain"})[0] == 200

    def create_groups(self, *names, region=REGION):
        template = {"LaunchConfigurationName": names[0]}
        self.call(
            "autoscaling", "CreateLaunchConfiguration", region, ImageId="ami-1", InstanceType="m5.large", **template
        )
        for name in names:
            shape = {
                "AutoScalingGroupName": name,
                "MinSize": 0,
                "MaxSize": 5,
                "AvailabilityZones.member.1": region + "a",
            }
            self.call("autoscaling", "CreateAutoScalingGroup", region, **template, **shape)

    def messages_in(self, queue):
        """How many it holds, seen or unseen."""
        counts = self.sqs("GetQueueAttributes", QueueUrl=queue, AttributeNames=["All"])["Attributes"]
        return int(counts["ApproximateNumberOfMessages"]) + int(counts["ApproximateNumberOfMessagesNotVisible"])


class Mock(http.server.ThreadingHTTPServer):
    """Keeps each request, and answers with the status and body that `answer` gives for it. With none, it hangs up."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.answer = lambda request: (404, b"")
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def handle_error(self, *arguments):
        if not isinstance(sys.exception(), OSError):  # A long poll outlives poolbook, and at last moto.
            super().handle_error(*arguments)


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        request = Request(
            self.command, self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"] or 0))
        )
        self.server.requests.append(request)
        if answer := self.server.answer(request):
            self.send_response(answer[0])
            self.send_header("Content-Length", len(answer[1]))
            self.end_headers()
            self.wfile.write(answer[1])

    do_DELETE = do_GET = do_PUT = do_POST

    def log_message(self, *_):
        pass
