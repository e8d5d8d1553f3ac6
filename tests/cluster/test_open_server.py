import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from prefect.settings import PREFECT_API_URL, temporary_settings

from gambol.errors import InputError
from gambol_flows import deploying


class AnswersAnyone(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"[]")

    do_GET = do_POST


def test_a_server_with_no_password_is_refused_beyond_loopback(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), AnswersAnyone) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/api"
        checks = {"PREFECT_CLIENT_SERVER_VERSION_CHECK_ENABLED": False}
        with temporary_settings(
            {PREFECT_API_URL: url, **checks, "PREFECT_CLIENT_CSRF_SUPPORT_ENABLED": False}
        ):
            assert deploying.check_server() == url
            monkeypatch.setattr(deploying, "_is_loopback", lambda host: False)
            with pytest.raises(InputError, match="lets anyone run code"):
                deploying.check_server()
        server.shutdown()
