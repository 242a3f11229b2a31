"""A user with no workspace and no terminal gets numbers from one button."""

import json
import time

from costcast import calc
from costcast.starter import EXAMPLE


def press(server, action, **body):
    headers = {"Content-Type": "application/json"}
    status, text, _ = server.send("POST", f"/api/v1/actions/{action}", body, **headers)
    assert status == 200, text
    return json.loads(text)["value"]


def test_refresh_forecasts_starts_a_workspace_that_has_data(serving, new_users_home, monkeypatch):
    monkeypatch.setenv("COSTCAST_HOME", str(new_users_home))
    with serving(new_users_home) as server:
        workspace, state = press(server, "start_refresh"), {"edition": None}
        while not state["edition"]:
            time.sleep(0.2)
            state = press(server, "refresh_state", workspace_id=workspace)
    assert "Bureau of Labor Statistics" in state["notes"][0]
    assert calc("ESCALATE", *EXAMPLE) > EXAMPLE[0]
