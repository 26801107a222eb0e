import json
import re
import subprocess

from support.poolbook import BIN, ROOT, environment


def test_the_demo_opens_on_a_stuck_rollout_and_every_command_that_it_suggests_works():
    env = environment({"POOLBOOK_BIN": str(BIN)})

    def output_of(command):
        failing = command.replace("curl", "curl --fail")
        return subprocess.run(failing, shell=True, check=True, capture_output=True, env=env).stdout

    with subprocess.Popen([ROOT / "ops/demo", "127.0.0.1:0"], stdout=subprocess.PIPE, text=True, env=env) as demo:
        try:
            text = ""
            while (line := demo.stdout.readline()) and not line.startswith("Ctrl-C"):
                text += line
            commands = re.findall(r"^  (\S.*)", text, re.MULTILINE)
            assert len(commands) > 3
            for command in commands:
                assert output_of(command)

            [(url, view)] = re.findall(r"^(http\S+)/\?(\S+)$", text, re.MULTILINE)
            assert b"<title>poolbook</title>" in output_of(f"curl '{url}/?{view}'")
            findings = json.loads(output_of(f"curl '{url}/v1/findings?{view}'"))["items"]
            assert ("RolloutStalled", "MachineDeployment") in [(each["type"], each["poolKind"]) for each in findings]
        finally:
            demo.terminate()
    assert demo.returncode == 0
