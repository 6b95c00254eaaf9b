"""A server that hangs, crashes or floods ends quickly, and a partial audit never passes."""
import pytest

from harness import SHORT_TIMEOUT, UNHURRIED

FINE = """
    tool(name="fine")(lambda arguments: None)
"""
HURRIED = f"--call-timeout={SHORT_TIMEOUT}"


def assert_incomplete(audit, *causes):
    assert (audit.status, audit.verdict) == (1, "incomplete"), audit.stdout
    reasons = "\n".join(f"{item['what']}: {item['why']}" for item in audit.report["incomplete"])
    for cause in causes:
        assert cause in reasons


def around(body):
    """A tool named "odd" with this body, between two that work."""
    return FINE + f"""
    @tool()
    def odd(arguments):
        {body}

    tool(name="later")(lambda arguments: None)
    """


def test_exits_at_once(user):
    audit = user.audit("""
    print("no database configured", file=sys.stderr)
    sys.exit(73)
    """)
    assert_incomplete(audit, "exited")
    assert "no database configured" in audit.stdout and "73" in audit.stdout


def test_does_not_exist(user):
    done = user.run("audit", "--", "./no-such-server")
    assert done.returncode == 1
    assert "no-such-server" in done.stdout + done.stderr


@pytest.mark.parametrize("source", ["time.sleep(600)", "sys.stdin.read()"])
def test_never_answers(user, source):
    assert_incomplete(user.audit(source, "--start-timeout", "1"), "--start-timeout")


@pytest.mark.parametrize("piece", [
    r"b'garbage\n'", r"b'\xff'", r"b'\n'", r"b'[' * 200 + b'\n'",
    r"""b'{"jsonrpc":"2.0","method":"notifications/message"}\n'""",
    r"""b'{"jsonrpc":"2.0","id":1,"method":"ping"}\n'""",
], ids=["lines", "no newline", "blank lines", "deep", "notifications", "requests"])
def test_endless_output_ends_long_before_the_timeout(user, piece):
    audit = user.audit(f"while True: sys.stdout.buffer.write(({piece}) * 4096)",
                       "--start-timeout=600")
    assert_incomplete(audit, "limit")


def test_echo_is_no_server(user):
    assert_incomplete(user.audit_command(["cat"]), "handshake")


def test_unknown_revision(user):
    assert_incomplete(user.audit(FINE + """
    handler("initialize")(lambda params: {"protocolVersion": "1999-01-01", "capabilities": {}})
    """), "unknown revision")


def test_hang_costs_one_call(user):
    audit = user.audit(around("time.sleep(600)"), HURRIED)
    assert audit.coverage() == {"fine": "succeeded", "odd": "timeout", "later": "succeeded"}
    assert audit.status == 0


def test_server_that_still_listens_keeps_its_process(user):
    audit = user.audit("""
    cancelled = []

    @tool()
    def slow(arguments):
        cancelled.append(json.loads(sys.stdin.readline())["params"]["requestId"])

    tool(name="later")(lambda arguments: str(cancelled[0]))
    """, HURRIED)
    assert audit.coverage() == {"slow": "timeout", "later": "succeeded"}


@pytest.mark.parametrize("body", [
    "os._exit(3)", "os.close(1); time.sleep(600)",
    "subprocess.Popen(['sleep', '600']); os._exit(3)",
], ids=["exit", "closed output", "a child keeps the output open"])
def test_crash_costs_one_call(user, body):
    audit = user.audit(around(body))
    assert audit.coverage() == {"fine": "succeeded", "odd": "crashed", "later": "succeeded"}
    assert_incomplete(audit)


def test_late_crash_is_not_blamed_on_the_next_tool(user):
    audit = user.audit("""
    armed = []
    tool(name="first")(lambda arguments: armed.append(True))
    tool(name="next")(lambda arguments: os._exit(3) if armed else None)
    """)
    assert audit.coverage() == {"first": "succeeded", "next": "succeeded"}


def test_failed_restart(user):
    assert_incomplete(user.audit("""
    if os.path.exists("crashed"):
        sys.exit(4)
    """ + around("open('crashed', 'w').close(); os._exit(3)")), "restart")


@pytest.mark.parametrize("body, cause", [
    ("return 'x' * (17 << 20)", "longer than the limit"),
    ("return {'content': json.loads('[' * 200 + ']' * 200)}", "nested deeper"),
    ("while True: send({'method': 'notifications/message'})", "flooded"),
], ids=["oversized", "too deep", "flood"])
def test_output_past_a_limit_costs_one_call_and_the_pass(user, body, cause):
    audit = user.audit(around(body), UNHURRIED)
    assert_incomplete(audit, cause)
    assert audit.coverage()["later"] == "succeeded"


def test_big_request_to_a_server_that_stopped_reading(user):
    audit = user.audit("""
    import minimcp
    tool(name="big", schema={"required": ["x"], "properties": {"x": {"minLength": 500000}}})(None)

    def send_then_stall(message):
        send(message)
        if "tools" in message.get("result", {}) and not os.path.exists("stalled"):
            open("stalled", "w").close()
            time.sleep(600)

    minimcp.send = send_then_stall
    """ + FINE, HURRIED)
    assert audit.coverage() == {"big": "timeout", "fine": "succeeded"}


@pytest.mark.parametrize("result, cause", [
    ("time.sleep(600)", "--call-timeout"),
    ("os._exit(3)", "exited"),
    ("{'tools': 'none'}", "not what the protocol asks"),
    ("{'tools': [], 'nextCursor': params.get('cursor', '') + 'x'}", "1000 pages"),
    ("{'tools': [{'name': f't{n}'} for n in range(10001)]}", "10000 items"),
], ids=["hang", "crash", "malformed", "endless pages", "too many"])
def test_listing_that_fails_or_is_cut(user, result, cause):
    source = f"handler('tools/list')(lambda params: {result})"
    timeout = HURRIED if cause == "--call-timeout" else UNHURRIED
    assert_incomplete(user.audit(source, "--probe", "none", timeout), "tools/list", cause)


def test_second_listing_cannot_be_dodged(user):
    assert_incomplete(user.audit("""
    tool(name="hide")(lambda arguments: handler("tools/list")(lambda params: os._exit(0)) and "ok")
    """), "second listing")


def test_total_deadline(user):
    assert_incomplete(user.audit(around("time.sleep(600)"), "--timeout", "2"), "(--timeout)")
