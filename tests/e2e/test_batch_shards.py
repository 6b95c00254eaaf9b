"""A batch in shards, and `merge`."""
import json

from batches import DEAD, NEIGHBOURS, Batch, batch, configure, offering, waive


def test_merged_shards_are_one_unsharded_run(user):
    configure(user, {**NEIGHBOURS, "../../x\x1b[2J": DEAD, "bad": {}})
    waive(user, [], {"fingerprint": "0" * 16, "reason": "stale"})
    options = ("--probe", "none", "--policy", "policy.json")
    whole = batch(user, *options, "--baseline", "whole.json", "--jobs", "1")
    for shard in (1, 2, 3):
        part = batch(user, *options, "--baseline", "pins.json", "--shard", f"{shard}/3",
                     "--output-dir", f"out/{shard}")
        assert len(part.servers) == 2 and not (user.project / "pins.json").exists()
    merged = user.run("merge", "--json", "--baseline", "pins.json", "out/2", "out/3", "out/1")
    assert (merged.returncode, merged.stdout) == (2, whole.stdout)
    assert (user.project / "pins.json").read_text() == (user.project / "whole.json").read_text()
    assert sorted(path.name for path in (user.project / "out/1/servers").iterdir()) == [
        "002-wiki.json", "005-x-2J.json"]

    text = user.run("merge", "out/1", "out/2", "out/3").stdout
    assert "\x1b" not in text
    assert "\n  FAIL        thief " in text and "\n  PASS        mail " in text


def test_missing_doubled_foreign_and_damaged_shards(user):
    configure(user, {"a": offering("a"), "b": offering("b")})
    for shard in (0, 1, 2):
        assert batch(user, "--shard", f"{shard}/3", "--output-dir", shard).status == 0
    assert user.run("merge", "0", "1", "2").returncode == 0
    for folders in (("0", "2"), ("0", "1")):
        short = Batch(user.run("merge", "--json", "--baseline", "pins.json", *folders))
        assert (short.status, short.report["verdict"], len(short.servers)) == (1, "incomplete", 2)
    assert not (user.project / "pins.json").exists()

    batch(user, "--shard", "2/3", "--output-dir", "other", "--probe", "none")
    record = json.loads((user.project / "1/shard-1-of-3.json").read_text())
    bloated = {**record["plan"], **{f"part{i}": i for i in range(1000)}}
    user.write({"bloated/shard-1-of-3.json": json.dumps({**record, "plan": bloated}),
                "cut/shard-1-of-3.json": json.dumps({**record, "results": []}),
                "later/shard-1-of-3.json": json.dumps({**record, "shardVersion": 2})})
    for folder, cause in (("0", "same shard"), ("other", "another batch"),
                          ("bloated", "not a shard's record"),
                          ("cut", "no whole result"), ("later", "newer mcpassay")):
        done = user.run("merge", "0", folder)
        assert (done.returncode, done.stdout) == (1, "") and cause in done.stderr
