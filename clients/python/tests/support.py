import json
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

ROOT = Path(__file__).parents[3]


@contextmanager
def local_lab():
    """Yields the host and the key of a real lab with no data."""
    with tempfile.TemporaryDirectory() as folder:
        command = ["node", ROOT / "scripts/tavernbench.js", "serve", "--json", "--port", "0", "--data", folder]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            try:
                ready = json.loads(process.stdout.readline())
                yield ready["host"], ready["api_key"]
            finally:
                process.terminate()


@contextmanager
def stand_in(answer):
    """Yields the host of a server. `answer(request)` gives a status, headers and a body, or None to hang up."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            reply = answer(self)
            if reply is None:
                return
            status, headers, body = reply
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
