"""What the tests of merging, pruning and losses share."""

import re
import threading

from support.poolbook import eventually

QUICK = ("--bucket-interval", "10ms")
MERGING = (*QUICK, "--bucket-merge-after", "1s")
IMPATIENT = ("--takeover-after", "2s")
DENIED = 403, b"<Error><Code>AccessDenied</Code></Error>"


def number_of(url):
    return int(url.split("/")[-1])


def first_in(url):
    """The first segment in a merged object."""
    return 10**19 - 1 - int(url.split("/")[-1].split("-")[0])


def wait_until_merged(site, writer):
    """Only the newest segment then has an object of its own."""
    site.wait_for_checkpoint(writer)
    eventually(lambda: list(map(number_of, site.objects("segments"))) == [writer.status()["segment"]], pause=0.2)


def use_locking_bucket(site, name, default_days=None):
    assert site.seaweed.ask("PUT", name, headers=["x-amz-bucket-object-lock-enabled: true"])[0] == 200
    site.url = f"s3://{name}/log"
    if default_days:
        rule = f"<DefaultRetention><Mode>GOVERNANCE</Mode><Days>{default_days}</Days></DefaultRetention>"
        body = f"<ObjectLockEnabled>Enabled</ObjectLockEnabled><Rule>{rule}</Rule>"
        body = f"<ObjectLockConfiguration>{body}</ObjectLockConfiguration>"
        assert site.seaweed.ask("PUT", f"{name}?object-lock=", body.encode())[0] == 200


def use_versioned_bucket(site, name):
    assert site.seaweed.ask("PUT", name)[0] == 200
    enabled = b"<VersioningConfiguration><Status>Enabled</Status></VersioningConfiguration>"
    assert site.seaweed.ask("PUT", f"{name}?versioning=", enabled)[0] == 200
    site.url = f"s3://{name}/log"


def lock_on(site, url):
    """The mode and the end of an object's retention, or None."""
    reply = site.seaweed.ask("GET", f"{url.removeprefix('s3://')}?retention=")[1].decode()
    found = re.search("<Mode>(.*?)</Mode>.*<RetainUntilDate>(.*?)</RetainUntilDate>", reply, re.DOTALL)
    return found and found.groups()


def is_upload_to(folder, request):
    return request.method == "PUT" and f"/{folder}" in request.path


class Held:
    """Keeps the first request that matches from the store, until `release`."""

    def __init__(self, site, gateway, matches):
        self.gateway, self.matches = gateway, matches
        self.arrived, self.released, self.passed = (threading.Event() for _ in range(3))
        site.callback(self.released.set)
        gateway.answer = self.answer

    def answer(self, request):
        if self.arrived.is_set() or not self.matches(request):
            return self.gateway.forward(request)
        self.request = request
        self.arrived.set()
        self.released.wait()
        self.reply = self.gateway.forward(request)
        self.passed.set()
        return self.reply

    def release(self):
        """Returns the store's status."""
        self.released.set()
        assert self.passed.wait(60)
        return self.reply[0]
