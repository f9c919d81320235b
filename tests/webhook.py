"""A webhook on loopback."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def webhook():
    """`status` gives its answer to an alert, and `received` lists those that it has accepted."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            with suppress(ValueError, OSError):  # the sender was killed
                alert = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                if (status := server.status(alert)) < 300:
                    server.received.append(alert)
                self.send_response(status)
                self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.received, server.status = [], lambda alert: 204
        server.url = f"http://127.0.0.1:{server.server_port}/secret-path"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()
