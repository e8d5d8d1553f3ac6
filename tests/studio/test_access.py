"""Who can reach the studio, and what it will hand out."""

import re
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import quote
from urllib.request import urlopen

import psutil
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from gambol.motion.limits import MAX_FILE_BYTES
from running import refusal


def status_of(address, path="/", method="GET", **headers):
    connection = HTTPConnection(address.removeprefix("http://"))
    connection.request(method, path, headers={k.replace("_", "-"): v for k, v in headers.items()})
    with closing(connection):
        return connection.getresponse().status


def test_it_listens_on_loopback_and_refuses_other_sites(address, own_workspace):
    port = int(address.rpartition(":")[2])
    sockets = [each for each in psutil.net_connections() if each.status == psutil.CONN_LISTEN]
    assert {each.laddr.ip for each in sockets if each.laddr.port == port} == {"127.0.0.1"}
    assert "is taken" in refusal(own_workspace, "studio", "--port", port)

    assert status_of(address) == status_of(address, Host="localhost:9000") == 200
    link = {"Sec_Fetch_Site": "cross-site", "Sec_Fetch_Dest": "document"}
    assert status_of(address, **link) == 200
    for foreign in (
        {"Host": f"example.test:{port}"},
        {
            "Host": f"localhost.example.test:{port}",
            "Origin": f"http://localhost.example.test:{port}",
        },
        {"Origin": "http://example.test"},
        {"Origin": f"http://127.0.0.1:{port + 1}"},
        {"Origin": "null"},
        link | {"Sec_Fetch_Dest": "iframe"},
    ):
        assert status_of(address, **foreign) == 403
    socket = f"ws://127.0.0.1:{port}/_nicegui_ws/socket.io/?EIO=4&transport=websocket"
    with connect(socket, origin=address, proxy=None) as own:
        assert "sid" in own.recv()
    with pytest.raises(InvalidStatus, match="403"):
        connect(socket, origin="http://example.test", proxy=None)

    upload = "/_nicegui/client/any/upload/1"
    assert status_of(address, upload, "POST", Content_Length=str(2 * MAX_FILE_BYTES)) == 413
    assert status_of(address, upload, "POST", Transfer_Encoding="chunked") == 411


def test_it_serves_no_file_outside_its_own(address, own_workspace):
    with urlopen(address) as response:
        assert "frame-ancestors 'none'" in response.headers["content-security-policy"]
        served = re.findall(r"/_nicegui/[^\"')\s]+/", response.read().decode())
    assert {"static", "esm", "libraries"} <= {folder.split("/")[3] for folder in served}
    own = quote(str(own_workspace / "params.yaml"))
    escapes = ("params.yaml", own, "../" * 12 + own[1:], "%2e%2e%2f" * 12 + own[1:], "../scene.py")
    for folder in {"/", *served}:
        assert {status_of(address, folder + path) for path in escapes} <= {403, 404}
