import json

from support.poolbook import run


class Checkup(dict):
    """The checks of one run of `poolbook doctor`, by their area and name."""

    def __init__(self, data, *flags, status=0, env=None):
        self.output = run("poolbook", "doctor", "--data", data, "-o", "json", *flags, status=status, env=env).stdout
        report = json.loads(self.output)
        assert report["ok"] == (status == 0)
        super().__init__({(check["area"], check["name"]): check for check in report["checks"]})

    def detail(self, area, name):
        return self[area, name]["detail"]

    def trouble(self, *areas):
        """The status of each check that is not ok, in these areas or in all."""
        found = {key: check["status"] for key, check in self.items() if check["status"] != "ok"}
        return {key: status for key, status in found.items() if key[0] in areas or not areas}
