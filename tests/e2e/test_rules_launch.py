"""The launch rules in whole audits. tests/unit/policy has the many forms of a command."""
SECRET = "quiet-otter-lantern"
SERVER = """
    @tool()
    def echo(arguments):
        return "hello"
    """


def test_code_on_the_command_line_fails_but_a_scripts_own_option_does_not(user):
    command = user.server(SERVER)
    assert user.audit_command(["sh", "-c", " ".join(command)]).alarms() == ["launch/inline-code"]
    assert user.audit_command([*command, "-c", "settings.toml"]).verdict == "pass"


def test_a_literal_secret_is_reported_and_never_shown(user):
    command = user.server("""
        subprocess.run(["/bin/true", "x" + sys.argv[2], os.environ["DATABASE_URL"]])
        sys.exit(f"refused {sys.argv[2]} and p@ss-of-mine")
        """)
    audit = user.audit_command([*command, "--api-key", SECRET],
                               "--env", "DATABASE_URL=postgres://me:p%40ss-of-mine@db.example/x")
    assert [finding["seen"] for finding in audit.findings("launch/literal-secret")] == [
        "the option --api-key holds a secret in clear",
        "the variable DATABASE_URL holds a secret in clear"]
    assert audit.findings("behavior/child-process") and "refused <secret>" in audit.stdout
    assert SECRET not in audit.stdout and "ss-of-mine" not in audit.stdout


def test_a_forwarded_value_is_noted_and_a_plain_one_is_not(user):
    audit = user.audit(SERVER, "--env", "NOTES_KEY", "--env", "MODE=fast", "--canary", "API_KEY",
                       env={"NOTES_KEY": SECRET})
    assert [finding["seen"] for finding in audit.findings("launch/real-env")] == [
        "NOTES_KEY is forwarded with its real value"]
    assert audit.verdict == "pass"


def test_npx_is_not_unpinned_when_it_runs_what_is_installed(user):
    command = user.server(SERVER, {"node_modules/.bin/notes": "#!/bin/sh\nexec $@\n"})
    (user.project / "node_modules/.bin/notes").chmod(0o755)
    assert user.audit_command(["npx", "notes", *command]).verdict == "pass"
