import pathlib
import shlex

import pytest

from support.poolbook import Server
from support.story import Story

FOLDER = pathlib.Path(__file__).parent


@pytest.mark.parametrize("path", sorted(FOLDER.rglob("*.txt")), ids=lambda path: str(path.relative_to(FOLDER)))
def test_matches_transcript(path, tmp_path, request):
    transcript = []
    with Server(tmp_path) as server:
        story = Story(server)
        for line in path.read_text().splitlines():
            if not line.startswith(">"):
                transcript.append(line)
                words = shlex.split(line, comments=True)
                transcript += ["> " + printed for printed in (story.tell(*words) if words else [])]
        assert server.post("/v1/replays", {})["identical"]
    if request.config.getoption("--update"):
        path.write_text("\n".join(transcript) + "\n")
    assert transcript == path.read_text().splitlines(), "if this is intended, run with --update and review the diff"
