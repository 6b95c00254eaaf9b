"""A package registry on loopback, which serves packages that a test makes."""
import base64
import hashlib
import http.server
import io
import json
import tarfile
import threading
import urllib.parse


def tarball(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(f"package/{name}")
            entry.size, entry.mode = len(text.encode()), 0o755
            archive.addfile(entry, io.BytesIO(text.encode()))
    return packed.getvalue()


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        authorization = self.headers["Authorization"]
        self.server.requests.append((self.command, self.path, authorization))
        body = self.server.files.get(urllib.parse.unquote(self.path))
        allowed = self.server.token is None or authorization == f"Bearer {self.server.token}"
        self.send_response(401 if not allowed else 200 if body else 404)
        body = body if body and allowed else b"{}"
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_PUT = do_GET

    def log_message(self, *arguments):
        pass


class Registry(http.server.ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.files, self.requests, self.token = {}, [], None
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def publish(self, name, files, **fields):
        manifest = {"name": name, "version": "1.0.0", **fields}
        packed = tarball({"package.json": json.dumps(manifest), **files})
        digest = base64.b64encode(hashlib.sha512(packed).digest()).decode()
        dist = {"tarball": f"{self.url}{name}/-/1.0.0.tgz", "integrity": f"sha512-{digest}"}
        self.files[f"/{name}/-/1.0.0.tgz"] = packed
        self.files[f"/{name}"] = json.dumps({
            "name": name, "dist-tags": {"latest": "1.0.0"},
            "versions": {"1.0.0": {**manifest, "dist": dist}}}).encode()
