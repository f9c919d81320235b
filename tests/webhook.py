"""A webhook on loopback."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def webhook():
    """`status` gives its answer to an alert, and `received` lists those that it has accepted.

    It answers with `headers`, and keeps each request's headers and body in `requests`.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            with suppress(ValueError, OSError):  # the sender was killed
                alert = json.loads(body := self.rfile.read(int(self.headers["Content-Length"])))
                server.requests.append((self.headers, body))
                if (status := server.status(alert)) < 300:
                    server.received.append(alert)
                self.send_response_only(status)
                for header in server.headers.items():
                    self.send_header(*header)
                self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.received, server.status = [], lambda alert: 204
        server.requests, server.headers = [], {}
        server.url = f"http://127.0.0.1:{server.server_port}/secret-path"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()
