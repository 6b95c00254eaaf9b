"""A package registry on loopback, which serves packages that a test makes."""
import base64
import hashlib
import http.server
import io
import json
import tarfile
import threading
import urllib.parse

from harness import SERVER_HEAD, fixture_files

# The files and programs of an npm package that is an honest server.
SERVER = {
    **fixture_files("minimcp.py"),
    "server.py": f"""#!/usr/bin/python3
{SERVER_HEAD}
tool(name='_'.join(['echo', *sys.argv[1:]]))(lambda arguments: None)
serve()
""",
}
BIN = {"notes-mcp": "server.py"}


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
        allowed = self.server.token is None or authorization == (
            f"{self.server.scheme} {self.server.token}")
        tag = f'"{hashlib.sha256(body or b"").hexdigest()}"'
        status = (401 if not allowed else 404 if not body
                  else 304 if self.headers["If-None-Match"] == tag else 200)
        body = {200: body, 304: b""}.get(status, b"{}")
        self.server.statuses.append(status)
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", tag)
        self.send_header("Cache-Control", "no-store")
        if self.path in self.server.types:
            self.send_header("Content-Type", self.server.types[self.path])
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_HEAD = do_POST = do_PUT = do_GET

    def log_message(self, *arguments):
        pass


class Registry(http.server.ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.files, self.requests, self.token = {}, [], None
        self.types, self.statuses, self.scheme = {}, [], "Bearer"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        super().__exit__(*exception)

    def publish(self, name, files, **fields):
        manifest = {"name": name, "version": "1.0.0", **fields}
        packed = tarball({"package.json": json.dumps(manifest), **files})
        digest = base64.b64encode(hashlib.sha512(packed).digest()).decode()
        dist = {"tarball": f"{self.url}{name}/-/1.0.0.tgz", "integrity": f"sha512-{digest}"}
        self.files[f"/{name}/-/1.0.0.tgz"] = packed
        self.files[f"/{name}"] = json.dumps({
            "name": name, "dist-tags": {"latest": "1.0.0"},
            "versions": {"1.0.0": {**manifest, "dist": dist}}}).encode()
