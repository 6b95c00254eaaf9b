"""A Python package index on loopback, which serves wheels that a test makes."""
import base64
import hashlib
import io
import json
import zipfile

from registry import Registry


def wheel(name, version, files, requires=(), scripts=None, readme=""):
    """The file's name and its bytes."""
    stem = f"{name.replace('-', '_')}-{version}"
    headers = "".join(f"Requires-Dist: {requirement}\n" for requirement in requires)
    entries = "".join(f"{script} = {target}\n" for script, target in (scripts or {}).items())
    files = {
        **files,
        f"{stem}.dist-info/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
                                      f"Provides-Extra: more\n{headers}\n{readme}",
        f"{stem}.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{stem}.dist-info/entry_points.txt": f"[console_scripts]\n{entries}",
    }
    record = f"{stem}.dist-info/RECORD"
    files[record] = "".join(f"{path},,\n" for path in [*files, record])
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path, text in files.items():
            archive.writestr(path, text)
    return f"{stem}-py3-none-any.whl", packed.getvalue()


class Index(Registry):
    def __init__(self):
        super().__init__()
        self.simple = f"{self.url}simple/"
        self.links = {}

    def require_login(self, pair):
        self.scheme, self.token = "Basic", base64.b64encode(pair.encode()).decode()

    def add_file(self, name, filename, content, host=None, as_json=False):
        """Links to the file from the package's page, and returns its digest."""
        digest = hashlib.sha256(content).hexdigest()
        (host or self).files[f"/files/{filename}"] = content
        links = self.links.setdefault(name, [])
        links.append({"filename": filename, "url": f"{host.url if host else '/'}files/{filename}",
                      "hashes": {"sha256": digest}})
        page = f"/simple/{name}/"
        self.types[page] = "application/vnd.pypi.simple.v1+json" if as_json else "text/html"
        self.files[page] = (
            json.dumps({"meta": {"api-version": "1.0"}, "name": name, "files": links}) if as_json
            else "<!DOCTYPE html>" + "".join(
                '<a href="{url}#sha256={hashes[sha256]}">{filename}</a>'.format(**link)
                for link in links)).encode()
        return digest
