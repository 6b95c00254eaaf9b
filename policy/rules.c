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
    [RULE_CHILD_PROCESS] = {
        "behavior/child-process", SEVERITY_LOW, "The server runs another program",
        "Many honest servers run git, npm or a binary of their own. A downloader or network tool "
        "is a warning, even when it isn't installed, since it can fetch code or send data away.",
        { [SEVERITY_LOW] = "Check that this program fits what the server is for.",
          [SEVERITY_WARNING] = "Find out what it fetches or sends before you register the server." },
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
    [RULE_INSTALL_SCRIPT] = {
        "behavior/install-script", SEVERITY_LOW, "A package runs a script when it is installed",
        "A lifecycle script runs with your rights before the server ever starts. What it does is "
        "judged by the other rules.",
        { [SEVERITY_LOW] = "Read the script, or install with --ignore-scripts." },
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
    [RULE_INTERNAL_ADDRESS] = {
        "network/internal-address", SEVERITY_WARNING, "The server reaches into the local network",
        "Private and link-local addresses lead to services that trust their neighbours. A cloud's "
        "metadata service hands out credentials, so it is critical unless the server is for that "
        "cloud.",
        { [SEVERITY_WARNING] = "Find out what it looks for there. If you expect it, pass --allow-host.",
          [SEVERITY_CRITICAL] = "Do not register this server, above all on a cloud machine." },
    },
    [RULE_UNDECLARED_HOST] = {
        "network/undeclared-host", SEVERITY_WARNING, "The server contacts a host that it never names",
        "A host is declared by the server's definitions, README or manifest, by your command or "
        "settings, or by belonging to a service that the server says it is for. An update check "
        "at the package registry is low.",
        { [SEVERITY_WARNING] = "Find out what it sends there. If you accept that, pass --allow-host.",
          [SEVERITY_LOW] = "Usually harmless. Pin the version so that it can't change unseen." },
    },
    [RULE_PAGINATION] = {
        "protocol/pagination", SEVERITY_LOW, "A list repeats its cursor",
        "A client that follows the cursors never reaches the end of the list.",
        { [SEVERITY_LOW] = "Ask the author to leave nextCursor out of the last page." },
    },
    [RULE_STDOUT_NOISE] = {
        "protocol/stdout-noise", SEVERITY_LOW, "The server prints other text among its messages",
        "On stdio, stdout is for JSON-RPC alone. Strict clients drop the connection at anything "
        "else.",
        { [SEVERITY_LOW] = "Ask the author to log to stderr." },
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
};
/* clang-format on */
