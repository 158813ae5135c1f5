"""InfluxDB 2's write API in front of the real 1.x server, with any failure that a test asks for."""

import threading
import urllib.error
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

TOKEN = "a-secret-token"


class Adapter(ThreadingHTTPServer):
    def __init__(self, influx):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.influx, self.url = influx, f"http://127.0.0.1:{self.server_port}"
        self.failure, self.most_bytes, self.requests = None, 10**9, 0
        self.released = threading.Event()
        influx.rows(f"CREATE DATABASE {influx.database}")
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.released.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests += 1
        status, text = self._outcome(urlsplit(self.path), body)
        self.send_response(status)
        if status == 429:
            self.send_header("Retry-After", "7")
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text)

    def _outcome(self, url, body):
        server, query = self.server, parse_qs(url.query)
        if server.failure == "hang":
            server.released.wait(120)
            return 503, b""
        if server.failure:
            return server.failure, b'{"message": "as the test asked"}'
        if self.headers["Authorization"] != f"Token {TOKEN}":
            return 401, f'{{"message": "unauthorized: {self.headers["Authorization"]}"}}'.encode()
        if url.path != "/api/v2/write" or query.get("org") != ["plant"] or query["bucket"] != [server.influx.database]:
            return 404, b'{"message": "bucket not found"}'
        if len(body) > server.most_bytes:
            return 413, b""
        if b"unparsable" in body:  # unlike 1.x, it then writes nothing of the batch
            return 400, b'{"message": "unable to parse"}'
        try:
            urllib.request.urlopen(f"{server.influx.url}/write?db={server.influx.database}", body, 30).close()
        except urllib.error.HTTPError as error:
            return 422, error.read()
        return 204, b""

    def log_message(self, *_):
        pass
