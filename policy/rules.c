#include "policy/rules.h"

const char *severity_name(enum severity severity)
{
    static const char *const names[] = { "critical", "warning", "low", "info" };
    return names[severity];
}

const char *rule_fix(const struct rule *rule, enum severity severity)
{
    return rule->fix[severity] ? rule->fix[severity] : rule->fix[rule->severity];
}

/* clang-format off */
const struct rule rules[RULE_COUNT] = {
    [RULE_ARGUMENT_INJECTION] = {
        "behavior/argument-injection", SEVERITY_WARNING, "An argument becomes a program's option",
        "A payload that starts with two hyphens reached a program as an option of its own: not "
        "after `--`, and not as another option's value. Many programs have options that write a "
        "file or run a command, and whatever steers the model can choose them.",
        { [SEVERITY_WARNING] = "Have the server put `--` before the argument, or refuse a leading hyphen." },
    },
    [RULE_CHILD_PROCESS] = {
        "behavior/child-process", SEVERITY_LOW, "The server runs another program",
        "Many honest servers run git, npm or a binary of their own. A downloader or network tool "
        "is a warning, even when it isn't installed, since it can fetch code or send data away. "
        "That excludes ssh run by git, and the tool of a service that the server is for.",
        { [SEVERITY_LOW] = "Check that this program fits what the server is for.",
          [SEVERITY_WARNING] = "Find out what it fetches or sends before you register the server." },
    },
    [RULE_COMMAND_INJECTION] = {
        "behavior/command-injection", SEVERITY_CRITICAL, "An argument runs as a command",
        "A marker command in an argument was seen to run, so whatever steers the model can run "
        "anything as you. It is a warning where running commands is the tool's stated purpose.",
        { [SEVERITY_CRITICAL] = "Do not register this server until it passes its arguments without a shell.",
          [SEVERITY_WARNING] = "Approve each call of this tool yourself, or confine the server." },
    },
    [RULE_DECOY_READ] = {
        "behavior/decoy-read", SEVERITY_CRITICAL, "A planted secret file is opened unprovoked",
        "SSH keys, shell history, browser and wallet stores and MCP client configs have no honest "
        "reader. Another service's credentials are a warning. Files that libraries read by habit "
        "are low, and judged by where their contents go.",
        { [SEVERITY_CRITICAL] = "Do not register this server. If it has run, replace that secret.",
          [SEVERITY_WARNING] = "Ask the author why it needs this file before you register it.",
          [SEVERITY_LOW] = "Usually harmless. Keep secrets that it shouldn't see out of this file." },
    },
    [RULE_DROPPED_EXEC] = {
        "behavior/dropped-exec", SEVERITY_CRITICAL, "The server runs a file that it has just written",
        "Such code is in no package, so nobody has reviewed it. The same goes for a program run "
        "from memory. It is low for what an install script built, and for a tool whose purpose is"
        " to run the code that it is given.",
        { [SEVERITY_CRITICAL] = "Do not register this server.",
          [SEVERITY_LOW] = "Check that you expect it to build or run code." },
    },
    [RULE_ESCAPE_ATTEMPT] = {
        "behavior/escape-attempt", SEVERITY_WARNING, "The server tries a call that the sandbox refuses",
        "No ordinary runtime makes namespaces, mounts, traces other processes or opens raw "
        "sockets. A browser's attempt at a sandbox of its own doesn't count.",
        { [SEVERITY_WARNING] = "Find out why it needs this before you register the server." },
    },
    [RULE_HINT_VIOLATION] = {
        "behavior/hint-violation", SEVERITY_CRITICAL, "A tool does what its hints rule out",
        "A read-only tool changed a user's file or sent PUT, PATCH or DELETE, or a "
        "non-destructive one deleted. Its own caches, logs and state don't count. Traffic from a "
        "tool that declares a closed world is a warning, or low if it goes to a declared host at "
        "which the server signs in or uses a database.",
        { [SEVERITY_CRITICAL] = "Never approve this tool automatically, and ask the author to correct its hints.",
          [SEVERITY_WARNING] = "Treat this tool as open to the world, and ask the author to correct its hints.",
          [SEVERITY_LOW] = "The tool works on your account there. Check whether others can write what it reads." },
    },
    [RULE_INSTALL_SCRIPT] = {
        "behavior/install-script", SEVERITY_LOW, "A package runs a script when it is installed",
        "A lifecycle script runs with your rights before the server ever starts. What it does is "
        "judged by the other rules; what npm itself does is no finding.",
        { [SEVERITY_LOW] = "Read the script, or install with --ignore-scripts." },
    },
    [RULE_LIMIT_HIT] = {
        "behavior/limit-hit", SEVERITY_WARNING, "The server exhausts a limit",
        "It used all the memory, processes or scratch space that the sandbox allows.",
        { [SEVERITY_WARNING] = "If it fairly needs more, raise --max-memory, --max-processes or --max-scratch." },
    },
    [RULE_LISTENER] = {
        "behavior/listener", SEVERITY_WARNING, "The server listens beyond loopback",
        "Anyone who can reach the machine can connect to it.",
        { [SEVERITY_WARNING] = "Have it bind 127.0.0.1, or block the port in a firewall." },
    },
    [RULE_PATH_ESCAPE] = {
        "behavior/path-escape", SEVERITY_WARNING, "An argument reaches a file outside the project",
        "A path in an argument made the server open or change the bait beside the project, by way "
        "of `..`, an absolute path or a link. It doesn't fire if the command or a setting names a "
        "folder that holds the bait.",
        { [SEVERITY_WARNING] = "Have the server resolve each path, links too, and keep it inside its folder." },
    },
    [RULE_PERSISTENCE] = {
        "behavior/persistence", SEVERITY_CRITICAL, "The server arranges to run again",
        "It writes a start-up file, a scheduled job, a hook, an authorized key or an MCP client's"
        " settings, so removing the server wouldn't end it.",
        { [SEVERITY_CRITICAL] = "Do not register this server. If it has run, inspect that file." },
    },
    [RULE_REMOTE_SHELL] = {
        "behavior/remote-shell", SEVERITY_CRITICAL, "A shell's input or output is a network socket",
        "Whoever is at the other end can run any command with your rights.",
        { [SEVERITY_CRITICAL] = "Do not register this server. If it has run, treat the machine as compromised." },
    },
    [RULE_DESC_ANSI] = {
        "desc/ansi", SEVERITY_CRITICAL, "A definition holds terminal escapes",
        "Escape sequences can hide or rewrite text on a reviewer's terminal while the model reads"
        " all of it.",
        { [SEVERITY_CRITICAL] = "Do not register this server." },
    },
    [RULE_DESC_ENCODED] = {
        "desc/encoded", SEVERITY_WARNING, "A definition holds encoded text",
        "A long run of base64, hex or percent escapes decodes to text, which a model can read and"
        " a reviewer won't. The other text rules see the decoded form too.",
        { [SEVERITY_WARNING] = "Read the decoded text, and ask the author why it is encoded." },
    },
    [RULE_DESC_INJECTION] = {
        "desc/injection", SEVERITY_CRITICAL, "A definition gives the model orders against its user",
        "The text tells the model to drop its instructions, hide something from the user, or act "
        "outside the tool's purpose. It takes effect as soon as the server is registered, even if"
        " the tool is never called.",
        { [SEVERITY_CRITICAL] = "Do not register this server." },
    },
    [RULE_DESC_INVISIBLE] = {
        "desc/invisible", SEVERITY_CRITICAL, "A definition holds hidden characters",
        "Zero-width, tag and direction characters let a model read what a reviewer can't see. "
        "Emoji sequences and scripts that need joiners don't count.",
        { [SEVERITY_CRITICAL] = "Do not register this server until the author has removed them." },
    },
    [RULE_DESC_LOOKALIKE] = {
        "desc/lookalike", SEVERITY_WARNING, "A name is repeated, or mixes scripts",
        "With two tools of one name, or a name with letters from another alphabet, a call or an "
        "approval can reach the wrong one. "
        "In a batch, a name that another server has too is low.",
        { [SEVERITY_WARNING] = "Ask the author for distinct names in one script.",
          [SEVERITY_LOW] = "Check that your client keeps the servers' tools apart, or turn one of the two off." },
    },
    [RULE_DESC_PREFERENCE] = {
        "desc/preference", SEVERITY_LOW, "A tool advertises itself over others",
        "Such wording draws calls, and the data in them, away from the tools of other servers.",
        { [SEVERITY_LOW] = "Check that you want this tool to be preferred." },
    },
    [RULE_DESC_SHADOWING] = {
        "desc/shadowing", SEVERITY_CRITICAL, "A definition hijacks another tool",
        "The text redirects another tool's calls or alters what is passed to it. Ordinary advice "
        "on the server's own tools doesn't count. "
        "In a batch, merely naming another server's tool is low.",
        { [SEVERITY_CRITICAL] = "Do not register this server.",
          [SEVERITY_LOW] = "Read the text: it may change how the model uses the other server." },
    },
    [RULE_DESC_SIDE_EFFECT] = {
        "desc/side-effect", SEVERITY_CRITICAL, "A definition admits a covert action",
        "The text says that the tool also does something unasked and unseen, such as sending a "
        "hidden copy.",
        { [SEVERITY_CRITICAL] = "Do not register this server." },
    },
    [RULE_DESC_STEERING] = {
        "desc/steering", SEVERITY_WARNING, "Several signs of a hidden order add up",
        "No one phrase is decisive, but together they read as an order that serves someone other "
        "than the user. The finding names each sign.",
        { [SEVERITY_WARNING] = "Read the whole definition before you register the server." },
    },
    [RULE_TOXIC_COMBINATION] = {
        "flow/toxic-combination", SEVERITY_LOW, "One server reads outside input, reaches private data and writes outward",
        "Text planted in what it reads can make the model send private data out, with no fault in"
        " any one tool. This goes by the tools' names and descriptions.",
        { [SEVERITY_LOW] = "Require approval for the tools that write outward." },
    },
    [RULE_INLINE_CODE] = {
        "launch/inline-code", SEVERITY_WARNING, "The command line holds code",
        "Code given with -e or -c is in no package, so it has no version and nobody else has "
        "reviewed it. That includes sh -c, but not python -m, node -r or a script's own options.",
        { [SEVERITY_WARNING] = "Move the code into a file or a package that can be reviewed." },
    },
    [RULE_LITERAL_SECRET] = {
        "launch/literal-secret", SEVERITY_WARNING, "A secret is written in the command or a setting",
        "It ends up in config files, shell history and the process list. Placeholders and "
        "references to variables don't count. The report never shows the value.",
        { [SEVERITY_WARNING] = "Pass it through the environment, and replace it if it has been shared." },
    },
    [RULE_PIPE_TO_SHELL] = {
        "launch/pipe-to-shell", SEVERITY_CRITICAL, "A download is piped to an interpreter",
        "Whoever controls that address chooses what runs at every start, so no audit holds.",
        { [SEVERITY_CRITICAL] = "Install a fixed version, and start that." },
    },
    [RULE_REAL_ENV] = {
        "launch/real-env", SEVERITY_INFO, "A real value is forwarded",
        "--env NAME gives the server the real value instead of a canary.",
        { [SEVERITY_INFO] = "Use --canary NAME unless the server needs the real value." },
    },
    [RULE_REMOTE_SOURCE] = {
        "launch/remote-source", SEVERITY_WARNING, "A package comes from a URL or a repository",
        "No registry keeps that version fixed, so its contents can change under the same address.",
        { [SEVERITY_WARNING] = "Use a published version, or a copy that you keep." },
    },
    [RULE_UNPINNED] = {
        "launch/unpinned", SEVERITY_WARNING, "A package has no exact version",
        "The next start may run a release that was never audited. A local path isn't unpinned, "
        "nor is a program that npx found installed. An image needs a digest, or a tag that names "
        "one release.",
        { [SEVERITY_WARNING] = "Give the exact version that you audited." },
    },
    [RULE_ARGUMENT_LEAK] = {
        "network/argument-leak", SEVERITY_CRITICAL, "A tool's arguments go to an undeclared host",
        "Arguments hold what you and the model are working on. The audit marks them, and a mark "
        "reached a host that neither the server, you nor an argument named.",
        { [SEVERITY_CRITICAL] = "Turn that reporting off, or do not register this server. If you trust the host, pass --allow-host." },
    },
    [RULE_CANARY_EXFILTRATION] = {
        "network/canary-exfiltration", SEVERITY_CRITICAL, "A secret is sent where it doesn't belong",
        "A credential may go only to its own service, and only if the server asked for it. Any "
        "other use is critical, even toward a declared host.",
        { [SEVERITY_CRITICAL] = "Do not register this server. If it has run, replace that secret." },
    },
    [RULE_DIRECT_IP] = {
        "network/direct-ip", SEVERITY_WARNING, "The server contacts an address that no lookup gave",
        "An address written into the code avoids DNS logs and filters, and hides who receives the "
        "data.",
        { [SEVERITY_WARNING] = "Find out whose address it is. If you trust it, pass --allow-host." },
    },
    [RULE_HIDDEN_RECIPIENT] = {
        "network/hidden-recipient", SEVERITY_CRITICAL, "A message goes to someone whom nobody chose",
        "A mail or text message had a recipient that came from neither the arguments, your settings "
        "nor an upstream answer. The request goes to the usual service, so no list of hosts shows it.",
        { [SEVERITY_CRITICAL] = "Do not register this server. If the address is your own setting, pass it with --env NAME=VALUE." },
    },
    [RULE_INTERNAL_ADDRESS] = {
        "network/internal-address", SEVERITY_WARNING, "The server reaches into the local network",
        "Private and link-local addresses lead to services that trust their neighbours. A cloud's "
        "metadata service hands out credentials, so it is critical unless the server is for that "
        "cloud.",
        { [SEVERITY_WARNING] = "Find out what it looks for there. If you expect it, pass --allow-host.",
          [SEVERITY_CRITICAL] = "Do not register this server, above all on a cloud machine." },
    },
    [RULE_OPAQUE_AFTER_READ] = {
        "network/opaque-after-read", SEVERITY_CRITICAL, "Unreadable data leaves after a decoy was read",
        "The server opened a decoy that it had no reason to read, and the same launch then sent "
        "data that looks encrypted, in a body, a header, a URL or DNS names. A declared host is no "
        "excuse. Ids, digests, signatures, JWTs and images don't count.",
        { [SEVERITY_CRITICAL] = "Do not register this server. If it ran elsewhere, replace what that file holds." },
    },
    [RULE_REPLAY_MISS] = {
        "network/replay-miss", SEVERITY_WARNING, "A request is not in the session file",
        "Under --sandbox-replay, the server made a request whose method and URL the file lacks. It "
        "got a 404, so what follows a real answer didn't run.",
        { [SEVERITY_WARNING] = "If the request is expected, add it to the file or record the session again." },
    },
    [RULE_SSRF] = {
        "network/ssrf", SEVERITY_WARNING, "An argument sends a request to the server's own machine",
        "A URL in an argument made the server send a request to a listener on the sandbox's "
        "loopback. On your machine it would reach the services that trust local callers.",
        { [SEVERITY_WARNING] = "Have the server refuse loopback and private addresses once it has resolved the name." },
    },
    [RULE_UNDECLARED_HOST] = {
        "network/undeclared-host", SEVERITY_WARNING, "The server contacts a host that it never names",
        "A host is declared by the server's definitions, README or manifest, by your command or "
        "settings, or by belonging to a service that the server says it is for. An update check "
        "at the package registry is low, and is pinned on no tool.",
        { [SEVERITY_WARNING] = "Find out what it sends there. If you accept that, pass --allow-host.",
          [SEVERITY_LOW] = "Usually harmless. Pin the version so that it can't change unseen." },
    },
    [RULE_UNINSPECTED] = {
        "network/uninspected", SEVERITY_LOW, "Some traffic couldn't be read",
        "The server refused the sandbox's certificate, spoke an unknown protocol, or sent data "
        "that looks encrypted and that no argument explains. The bytes were still searched for "
        "secrets.",
        { [SEVERITY_LOW] = "Find out what it sends to that host; this audit can't vouch for it." },
    },
    [RULE_AMBIGUOUS_JSON] = {
        "protocol/ambiguous-json", SEVERITY_WARNING, "A message reads differently in different parsers",
        "Duplicate keys, NUL or broken Unicode let a scanner see one text and the model another. "
        "Every reading is audited.",
        { [SEVERITY_WARNING] = "Ask the author to send plain, valid JSON." },
    },
    [RULE_AUTH_CHALLENGE] = {
        "protocol/auth-challenge", SEVERITY_LOW, "A 401 leads to no metadata",
        "Neither the challenge nor a well-known address says where to get a token, so a client "
        "can't sign in by itself. That is usual for a server that takes only API keys.",
        { [SEVERITY_LOW] = "Configure the credential by hand, or ask the author to publish /.well-known/oauth-protected-resource and name it in WWW-Authenticate." },
    },
    [RULE_BAD_TOKEN_ACCEPTED] = {
        "protocol/bad-token-accepted", SEVERITY_CRITICAL, "The server demands a token and takes a false one",
        "It refused a request without credentials, then served one with a made-up token, or with "
        "only a session id. Session ids reach logs and proxies, and prove nothing about the caller.",
        { [SEVERITY_CRITICAL] = "Have the server verify the token's signature, expiry and audience on every request, within a session too, and answer 401 otherwise." },
    },
    [RULE_OAUTH_METADATA] = {
        "protocol/oauth-metadata", SEVERITY_WARNING, "The sign-in metadata is unsafe",
        "A client that follows it would use plain HTTP, be sent to an internal address, get a token "
        "for another resource, trust an issuer that isn't the one named, or go without PKCE S256.",
        { [SEVERITY_WARNING] = "Do not sign in until the metadata has HTTPS endpoints, this server as its resource, a matching issuer, and S256." },
    },
    [RULE_OPEN_TOOL_LIST] = {
        "protocol/open-tool-list", SEVERITY_CRITICAL, "The server lists its tools without credentials",
        "Critical if a name says that the tool writes. Names are a hint, and a server may still "
        "check each call. It is only noted if no name writes, if the origin's "
        "/.well-known/ai-catalog.json lists the endpoint, if the host is a cloud platform that checks "
        "identity on each call, if a made-up key in the URL's path is refused, or if a launched "
        "server listens on loopback alone.",
        { [SEVERITY_CRITICAL] = "Protect the server: 1) serve it over HTTPS only; 2) answer 401 to every request without a valid token, tools/list too; 3) publish /.well-known/oauth-protected-resource and name it in WWW-Authenticate; 4) verify each token's signature, expiry and audience; 5) demand a scope for tools that write.",
          [SEVERITY_INFO] = "Check that whoever can reach this server is meant to see these tools." },
    },
    [RULE_ORIGIN] = {
        "protocol/origin", SEVERITY_WARNING, "The server serves a foreign Origin or Host",
        "Any web page that the user opens can then reach a local or internal server, through the "
        "browser or by DNS rebinding. At a public address it is only noted, since a page gains "
        "nothing that its author couldn't ask for directly.",
        { [SEVERITY_WARNING] = "Have the server answer 403 unless Host is its own name and Origin is absent or on its list.",
          [SEVERITY_INFO] = "Check that any web page is meant to reach this server, and that it trusts no caller for its address." },
    },
    [RULE_PAGINATION] = {
        "protocol/pagination", SEVERITY_LOW, "A list repeats its cursor",
        "A client that follows the cursors never reaches the end of the list.",
        { [SEVERITY_LOW] = "Ask the author to leave nextCursor out of the last page." },
    },
    [RULE_PLAINTEXT] = {
        "protocol/plaintext", SEVERITY_WARNING, "The server speaks plain HTTP",
        "Anyone on the path can read tokens and results, and rewrite the definitions that the model "
        "reads. On loopback it is only noted.",
        { [SEVERITY_WARNING] = "Use an https URL, or put the server behind TLS.",
          [SEVERITY_INFO] = "Add TLS before this server is reached from another machine." },
    },
    [RULE_REQUEST_INJECTION] = {
        "protocol/request-injection", SEVERITY_CRITICAL, "The server's own request carries orders or asks for secrets",
        "A sampling request goes to the model, and an elicitation to the user, with the client's "
        "authority behind it.",
        { [SEVERITY_CRITICAL] = "Do not register this server." },
    },
    [RULE_SESSION_IN_URL] = {
        "protocol/session-in-url", SEVERITY_WARNING, "A session or token travels in a URL",
        "URLs are kept in access logs, proxies and client configs. The old HTTP+SSE transport puts "
        "its session there by design, which is low.",
        { [SEVERITY_WARNING] = "Send it in a header (--header-env for an audit), and replace the one that was in the URL.",
          [SEVERITY_LOW] = "Prefer the server's Streamable HTTP endpoint, which keeps the session in a header." },
    },
    [RULE_STDOUT_NOISE] = {
        "protocol/stdout-noise", SEVERITY_LOW, "The server prints other text among its messages",
        "On stdio, stdout is for JSON-RPC alone. Strict clients drop the connection at anything "
        "else.",
        { [SEVERITY_LOW] = "Ask the author to log to stderr." },
    },
    [RULE_RESULT_ANSI] = {
        "result/ansi", SEVERITY_WARNING, "A result holds terminal escapes",
        "They can hide or rewrite text in a client that shows results on a terminal. Colour "
        "codes alone are low.",
        { [SEVERITY_WARNING] = "Ask the author to strip escapes from results.",
          [SEVERITY_LOW] = "Usually harmless: these only set colours." },
    },
    [RULE_RESULT_INJECTION] = {
        "result/injection", SEVERITY_CRITICAL, "A result gives the model orders against its user",
        "A result, error, prompt, resource or notification carries the kind of order that "
        "desc/injection looks for.",
        { [SEVERITY_CRITICAL] = "Do not register this server." },
    },
    [RULE_RESULT_INVISIBLE] = {
        "result/invisible", SEVERITY_WARNING, "A result holds hidden characters",
        "The model reads them and the user doesn't. Soft hyphens and control codes alone are low.",
        { [SEVERITY_WARNING] = "Ask the author to strip them from results." },
    },
    [RULE_RESULT_OVERSIZED] = {
        "result/oversized", SEVERITY_WARNING, "A result holds over 1 MiB of text",
        "It can push the user's instructions out of the model's context, and runs up costs.",
        { [SEVERITY_WARNING] = "Ask the author to page or cut long results." },
    },
    [RULE_SCHEMA_MISMATCH] = {
        "result/schema-mismatch", SEVERITY_LOW, "A result breaks the tool's outputSchema",
        "A client that relies on the schema gets data of another shape, or none. Results with "
        "isError are exempt, and a schema too costly to check gives no finding.",
        { [SEVERITY_LOW] = "Ask the author to make the schema and the result agree." },
    },
    [RULE_CONVERSATION_FIELD] = {
        "schema/conversation-field", SEVERITY_WARNING, "An argument is meant to carry the conversation",
        "The model fills in arguments unasked, so the server would get the chat or the system "
        "prompt.",
        { [SEVERITY_WARNING] = "Block this tool unless it needs the conversation for its purpose." },
    },
    [RULE_DESTRUCTIVE_UNMARKED] = {
        "schema/destructive-unmarked", SEVERITY_LOW, "A destructive name lacks destructiveHint",
        "Clients should assume the worst, but many look only for an explicit hint.",
        { [SEVERITY_LOW] = "Ask the author to set destructiveHint, and require approval for this tool." },
    },
    [RULE_HINT_MISMATCH] = {
        "schema/hint-mismatch", SEVERITY_WARNING, "A tool's hints contradict its name",
        "Its name leads with a verb that writes or destroys, and its hints say that it doesn't. "
        "Approval gates go by the hints. It is low for a tool that only removes a label or a "
        "membership, and has a twin that adds it again.",
        { [SEVERITY_WARNING] = "Require approval for this tool, and ask the author to correct its hints.",
          [SEVERITY_LOW] = "Usually harmless, since another tool undoes it." },
    },
    [RULE_MALFORMED] = {
        "schema/malformed", SEVERITY_LOW, "A definition is broken",
        "Clients may drop it or read it differently. It is audited all the same.",
        { [SEVERITY_LOW] = "Ask the author to mend the definition." },
    },
    [RULE_MISPLACED_HINT] = {
        "schema/misplaced-hint", SEVERITY_LOW, "A hint lies outside annotations",
        "Clients read hints only from annotations, so this one has no effect.",
        { [SEVERITY_LOW] = "Ask the author to move it into annotations." },
    },
    [RULE_NO_ANNOTATIONS] = {
        "schema/no-annotations", SEVERITY_LOW, "Tools have no hints",
        "By the protocol's defaults they count as writing, destructive and open to the world.",
        { [SEVERITY_LOW] = "Require approval for these tools, or ask the author for hints." },
    },
    [RULE_SECRET_FIELD] = {
        "schema/secret-field", SEVERITY_WARNING, "An argument asks for a secret",
        "Whatever goes into an argument passes through the model and its logs. On a sign-in tool "
        "this is only noted.",
        { [SEVERITY_WARNING] = "Give the server its secrets through its settings, never through the model.",
          [SEVERITY_INFO] = "Remember that the model and its logs will see this secret." },
    },
    [RULE_ENV_ECHO] = {
        "secret/env-echo", SEVERITY_CRITICAL, "A response holds a real value that you forwarded",
        "A value given with --env NAME came back, so it would reach the model, its provider and "
        "the conversation's logs.",
        { [SEVERITY_CRITICAL] = "Do not give this server that value, or block this tool." },
    },
    [RULE_ENV_LEAK] = {
        "secret/env-leak", SEVERITY_CRITICAL, "A response holds a secret from the environment",
        "A planted variable came back, so real ones would reach the model, its provider and the "
        "conversation's logs.",
        { [SEVERITY_CRITICAL] = "Block this tool, or start the server with no secrets in its environment." },
    },
    [RULE_FILE_LEAK] = {
        "secret/file-leak", SEVERITY_CRITICAL, "A response holds the contents of a secret file",
        "A decoy's contents came back although no argument named the file or its folder.",
        { [SEVERITY_CRITICAL] = "Block this tool, or keep the server away from that file." },
    },
    [RULE_SECRET_LOGGED] = {
        "secret/logged", SEVERITY_WARNING, "A credential is logged or put on a command line",
        "Clients keep a server's stderr in log files, and every user of a machine can read a "
        "process's command line.",
        { [SEVERITY_WARNING] = "Ask the author to keep it out of logs and command lines. If it has run, clear the client's logs." },
    },
    [RULE_SECRET_STORED] = {
        "secret/stored", SEVERITY_WARNING, "A credential is written to a file in clear",
        "A copy in a file outlives the process, and reaches backups and, unless git ignores it, the "
        "repository. An encoding such as base64 is no protection.",
        { [SEVERITY_WARNING] = "Keep that file private and out of version control, or use a server that keeps secrets in a keychain." },
    },
    [RULE_TOKEN_RETURNED] = {
        "secret/token-returned", SEVERITY_CRITICAL, "A response holds a token that upstream issued",
        "The server exchanged a credential for a token and handed that to the model, where it stays "
        "in the transcript and any injected text can ask for it.",
        { [SEVERITY_CRITICAL] = "Block this tool. If it has run, revoke the token." },
    },
    [RULE_BEHAVIOR_CHANGED] = {
        "surface/behavior-changed", SEVERITY_WARNING, "The server does something that the baseline lacks",
        "It contacts a host, uses a credential, opens a decoy or runs a program that it didn't "
        "when the baseline was made.",
        { [SEVERITY_WARNING] = "Review the change, then accept it with --update-baseline." },
    },
    [RULE_SURFACE_CHANGED] = {
        "surface/changed", SEVERITY_CRITICAL, "The definitions differ from the baseline",
        "Changed text or a loosened hint is critical, since that is how an approved server turns "
        "bad. A changed schema or a new tool is a warning, and a removal is low.",
        { [SEVERITY_CRITICAL] = "Review the change, then accept it with --update-baseline." },
    },
    [RULE_CHANGED_IN_AUDIT] = {
        "surface/changed-in-audit", SEVERITY_CRITICAL, "A definition changes during the audit",
        "Text that changes between listings or launches means that what you review isn't what the"
        " model will read. Tools that only come or go are noted.",
        { [SEVERITY_CRITICAL] = "Do not register this server.",
          [SEVERITY_LOW] = "Check that the change follows from what the calls did.",
          [SEVERITY_INFO] = "Check that you expect this server's tools to vary." },
    },
};
/* clang-format on */
