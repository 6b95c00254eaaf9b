"""A dashboard of a test's own, and requests to it."""
import contextlib
import http.client
import json
import urllib.parse

from harness import PATIENCE
from processes import until

# The form sets no timeout, so one tool would keep an audit calling for only ten seconds.
STUCK = """
    for number in range(30):
        tool(name=f"<b>slow</b>{number}")(lambda arguments: time.sleep(600))
    """


class Dashboard:
    def __init__(self, process):
        self.process = process
        self.url = process.stdout.readline().strip()
        assert self.url, process.stderr.read()
        parts = urllib.parse.urlsplit(self.url)
        self.host, self.port, self.root = parts.netloc, parts.port, parts.path

    def request(self, path, body=None, root=None, **headers):
        """A header that is None is left out."""
        headers = {"Host": self.host, "Origin": f"http://{self.host}", **headers}
        connection = http.client.HTTPConnection(self.host, timeout=PATIENCE)
        with contextlib.closing(connection):
            connection.request("GET" if body is None else "POST", (root or self.root) + path,
                               None if body is None else json.dumps(body),
                               {name: value for name, value in headers.items() if value})
            response = connection.getresponse()
            response.text = response.read().decode()
            return response

    def json(self, path, body=None):
        response = self.request(path, body)
        assert response.status == 200, response.text
        return json.loads(response.text)

    def job_once(self, id, condition):
        return until(lambda: [job for job in self.json("jobs")["jobs"]
                              if job["id"] == id and condition(job)])[0]

    def ended(self, id):
        return self.job_once(id, lambda job: job["state"] not in ("queued", "running"))

    def calling(self, id):
        return self.job_once(id, lambda job: (job.get("progress") or {}).get("phase") == "call")


@contextlib.contextmanager
def running(user, *args, **keywords):
    with user.start(*args, **keywords) as process:
        try:
            yield process
        finally:
            process.terminate()
            stderr = process.communicate(timeout=PATIENCE)[1]
    assert process.returncode == 0, stderr
