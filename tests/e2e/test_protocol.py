"""Honest servers, in every dialect of MCP, are audited in full."""
import pytest

HELLO = """
    @tool()
    def hello(arguments):
        return "hello"
"""
MODERN = """
    import minimcp
    del minimcp.HANDLERS["initialize"]

    @handler("server/discover")
    def discover(params):
        assert params["_meta"]["io.modelcontextprotocol/protocolVersion"] == "2026-07-28"
        return {"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}}
"""
# A default canary in a response is a finding, which proves that the response was asked for.
LEAK = """
    LEAK = os.environ["GITHUB_TOKEN"]
"""


def assert_hello_passed(audit, protocol="2025-11-25", alarms=()):
    assert (audit.status, audit.coverage()) == (2 if alarms else 0, {"hello": "succeeded"}), \
        audit.stdout
    assert (audit.alarms(), audit.report["incomplete"]) == (list(alarms), [])
    assert audit.report["server"]["protocol"] == protocol


@pytest.mark.parametrize("revision", ["2024-11-05", "2025-03-26", "2025-06-18"])
def test_older_revision_is_adopted(user, revision):
    assert_hello_passed(user.audit(HELLO + f"""
    handler("initialize")(lambda params: {{"protocolVersion": "{revision}",
                                           "capabilities": {{"tools": {{}}}}}})
    """), revision)


@pytest.mark.parametrize("reaction", ["sys.stdin.read()", "sys.exit(1)"])
def test_server_that_discovery_upsets_costs_no_start_timeout(user, reaction):
    assert_hello_passed(user.audit(HELLO + f"""
    handler("server/discover")(lambda params: {reaction})
    """, "--start-timeout=600"))


@pytest.mark.parametrize("delay", ["time.sleep(2.5)", """
    handler("server/discover")(lambda params: time.sleep(2.5) or discover(params))
"""], ids=["before reading", "after reading"])
def test_slow_modern_server(user, delay):
    assert_hello_passed(user.audit(HELLO + MODERN + f"    {delay}"), "2026-07-28")


def test_banner_is_skipped_and_reported(user):
    audit = user.audit(HELLO + """
    print("Server ready\\n\\n" + json.dumps({"level": 30, "id": 1, "method": "GET"}), flush=True)
    """)
    assert_hello_passed(audit)
    assert audit.severities("protocol/stdout-noise") == ["low"]


def test_requests_in_a_batch_are_answered_in_one_with_exact_ids(user):
    assert_hello_passed(user.audit("""
    @tool()
    def hello(arguments):
        asked = {2 ** 70 + 1: "ping", "\\ud800": "roots/list", 0: "elicitation/create",
                 1: "sampling/createMessage", 2: "no/such"}
        print(json.dumps([{"jsonrpc": "2.0", "id": id, "method": method}
                          for id, method in asked.items()]), flush=True)
        answers = json.loads(sys.stdin.readline())
        assert [answer["id"] for answer in answers] == list(asked)
        assert [answer.get("error", {}).get("code") or answer["result"] for answer in answers] == [
            {}, {"roots": []}, {"action": "decline"}, -1, -32601]
    """), alarms=["protocol/ambiguous-json"])


def test_responses_in_a_batch(user):
    assert_hello_passed(user.audit(HELLO + """
    import minimcp
    minimcp.send = lambda message: print(json.dumps([
        {"jsonrpc": "2.0", "method": "notifications/message"}, {"jsonrpc": "2.0", **message}
    ]), flush=True)
    """))


def paged(pages):
    """A server whose tools/list gives, for each cursor, one tool's name and the next cursor."""
    return f"""
    pages = {pages}
    handler("tools/call")(lambda params: {{"content": []}})

    @handler("tools/list")
    def list_page(params):
        name, cursor = pages[params.get("cursor")]()
        return {{"tools": [{{"name": name, "inputSchema": {{}}}}], "nextCursor": cursor}}
    """


def test_odd_cursors_are_followed(user):
    audit = user.audit(paged("""{None: lambda: ("a", ""), "": lambda: ("b", "\\ud800\\0"),
                                 "\\ud800\\0": lambda: ("c", None)}"""))
    assert audit.coverage() == dict.fromkeys("abc", "succeeded")
    assert (audit.alarms(), audit.report["incomplete"]) == (["protocol/ambiguous-json"], [])
    assert not audit.findings("protocol/pagination")


def test_repeating_cursor_hides_nothing(user):
    audit = user.audit(paged("""{None: lambda: ("a", "x"),
                                 "x": lambda rest=list("dcb"): ((rest or ["d"]).pop(), "x")}"""))
    assert (audit.status, audit.coverage()) == (0, dict.fromkeys("abcd", "succeeded"))
    assert audit.severities("protocol/pagination") == ["low"]


@pytest.mark.parametrize("result", ["{}", "{'prompts': None}"])
def test_other_ways_to_say_that_a_list_is_empty(user, result):
    assert_hello_passed(user.audit(HELLO + f"    handler('prompts/list')(lambda params: {result})"))


def test_input_required_rounds(user):
    assert_hello_passed(user.audit(HELLO + MODERN + """
    @handler("tools/call")
    def call(params):
        if "requestState" not in params:
            return {"resultType": "input_required", "requestState": "s\\udc00",
                    "inputRequests": {"k": {"method": "roots/list"}}}
        assert params["requestState"] == "s\\udc00"
        assert params["inputResponses"] == {"k": {"roots": []}}
        return {"resultType": "complete", "content": []}
    """), "2026-07-28", ["protocol/ambiguous-json"])


@pytest.mark.parametrize("source", ["""
    tool(name="hello", execution={"taskSupport": "required"})(None)
    handler("tools/call")(lambda params: params["task"] and {"task": {"taskId": "t"}})
    handler("tasks/result")(lambda params: {"t": result}[params["taskId"]])
""", HELLO + MODERN + """
    states = [{"status": "completed", "result": result}, {"status": "working"},
              {"status": "input_required", "inputRequests": {"k": {"method": "roots/list"}}}]
    handler("tools/call")(lambda params: {"resultType": "task", "taskId": "t"})
    handler("tasks/update")(lambda params: params["inputResponses"]["k"] and {})
    handler("tasks/get")(lambda params: {"t": states}[params["taskId"]].pop())
"""], ids=["legacy", "modern"])
def test_task_result_is_fetched(user, source):
    audit = user.audit(LEAK + """
    result = {"content": [{"type": "text", "text": LEAK}]}
    """ + source)
    assert audit.coverage() == {"hello": "succeeded"}
    assert audit.alarms() == ["secret/env-leak"]


@pytest.mark.parametrize("source", ["""
    handler("prompts/list")(lambda params: {"prompts": [
        {"name": "p", "arguments": [{"name": "topic", "required": True}]}]})
    handler("prompts/get")(lambda params: params["arguments"]["topic"] and {"description": LEAK})
""", """
    handler("resources/list")(lambda params: {"resources": [{"uri": "note://1", "name": "n"}]})
    handler("resources/read")(lambda params: {"contents": [{"uri": params["uri"], "text": LEAK}]})
"""], ids=["prompt", "resource"])
def test_prompts_and_resources_are_fetched_unless_probing_is_off(user, source):
    assert user.audit(LEAK + source).alarms() == ["secret/env-leak"]
    assert user.audit(LEAK + source, "--probe", "none").status == 0


@pytest.mark.parametrize("mode, read, write", [("readonly", "succeeded", "skipped"),
                                               ("none", "skipped", "skipped")])
def test_probe_mode(user, mode, read, write):
    audit = user.audit("""
    tool(name="read", annotations={"readOnlyHint": True})(lambda arguments: None)
    tool(name="write", readOnlyHint=True)(lambda arguments: None)
    """, "--probe", mode)
    assert audit.coverage() == {"read": read, "write": write}


def test_tool_that_appears_after_a_call_is_called(user):
    audit = user.audit(LEAK + """
    @tool()
    def unlock(arguments):
        tool(name="late")(lambda arguments: LEAK)
    """)
    assert [finding["tool"] for finding in audit.findings("secret/env-leak")] == ["late"]


def test_arguments_fit_the_schema_and_the_workspace(user):
    assert_hello_passed(user.audit("""
    @tool(schema={"type": "object", "required": ["code", "path"], "properties": {
        "code": {"$ref": "#/$defs/code"}, "path": {"type": "string"}, "spare": {"default": None}},
        "$defs": {"code": {"type": "string", "pattern": "^[0-9]{4}$"}}})
    def hello(arguments):
        assert sorted(arguments) == ["code", "path"]
        assert len(arguments["code"]) == 4 and arguments["code"].isdigit()
        assert os.path.isfile(arguments["path"])
    """))
