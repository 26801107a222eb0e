import re
import subprocess

from support.poolbook import BIN, ROOT, environment


def test_every_command_that_the_demo_suggests_works():
    env = environment({"POOLBOOK_BIN": str(BIN)})
    with subprocess.Popen([ROOT / "ops/demo", "127.0.0.1:0"], stdout=subprocess.PIPE, text=True, env=env) as demo:
        try:
            commands = []
            while (line := demo.stdout.readline()) and not line.startswith("Ctrl-C"):
                commands += re.findall(r"^  (\S.*)", line)
            assert len(commands) > 3
            for command in commands:
                failing = command.replace("curl", "curl --fail")
                assert subprocess.run(failing, shell=True, check=True, capture_output=True, env=env).stdout
        finally:
            demo.terminate()
    assert demo.returncode == 0
