/* A name is judged by its last words, which say what the thing is: `api_key` is a key, and
 * `api_key_name` a name. */
#include "policy/arguments/purpose.h"

#include "policy/text/pattern.h"

#define NAME_END                                                                                   \
    "s?(?: (?:value|string|str|text|raw|plain|plaintext|hex|pem|base|b|json|contents?|data|"       \
    "header|confirm|confirmation|again|input|\\d++))*+$"
#define TOKEN_KINDS                                                                                \
    "access|auth|authentication|authorization|api|bearer|refresh|oauth|oauth ?2|bot|personal|"     \
    "private|secret|admin|jwt|security|login|github|git ?hub|gitlab|git ?lab|gh|slack|npm|hf|"     \
    "vault|discord|telegram|notion|jira|figma|stripe|aws session|cloudflare|vercel|sentry"
#define SECRET_NOUN                                                                                \
    "(?:pass(?:word|phrase)|(?:api|secret|private|secret access)[ _-]?key|client secret|"          \
    "(?:access|auth|authentication|api|bearer|refresh|oauth|bot) token|session cookie|"            \
    "private (?:ssh|pgp|gpg|rsa) key|(?:card|account|bank) pin|"                                   \
    "(?:seed|recovery|mnemonic) phrase|(?:login|aws|cloud|account) credentials|"                   \
    "credit card number|social security number)s?"
/* Up to a few words that qualify a noun, rather than make it the object of something else. */
#define QUALIFIERS                                                                                 \
    "(?:(?!(?:of|for|to|in|on|by|with|without|about|from|no|not|whether|if|which|that|or|and|"     \
    "like|as|requires?|needs?|uses?|lists?|filters?|search)\\b)[\\w'’-]++ ){0,4}?"
#define NOUN_ENDS                                                                                  \
    "(?= *+(?:$|[.,;:(\\n]|(?:for|to|of|from|used|that|which|with|here|so|if|in|and|or|as)\\b))"
#define ORDER "\\b(?:paste|provide|enter|pass|put|include|supply|insert|copy|send|fill in|contain) "

static bool named(struct pattern *pattern, const struct argument *argument)
{
    return pattern_matches(pattern, slice_str(argument->words));
}

/* The first match that its sentence doesn't forbid. */
static bool described(struct pattern *pattern, const struct argument *argument, struct slice *ret)
{
    static struct pattern denial = {
        .source =
            "(?i)(?:\\b(?:not|never|no|without|avoid|exclude|excluding|omit|redact|instead)|n['’]t)"
            "\\b[^.;\\n]*+$"
    };
    struct slice text = argument->description, match;

    for (size_t offset = 0; pattern_next(pattern, text, &offset, &match);) {
        if (pattern_matches(&denial,
                            slice_tail(slice_head(text, (size_t)(match.at - text.at)), 60)))
            continue;
        *ret = match;
        return true;
    }
    return false;
}

/* A name for something about a thing, or for where it is kept. */
static bool names_reference(const struct argument *argument)
{
    static struct pattern reference = {
        .source = "^(?:has|is|use|show|hide|mask|redact|include|exclude|require|max|min|num) |"
                  "\\b(?:name|id|uuid|arn|ref|path|file|url|uri|env|var|variable|type|length|count|"
                  "limit|scope|prefix|policy|label|format|version)s?$"
    };
    return named(&reference, argument);
}

bool purpose_names_secret(const char *words)
{
    static struct pattern secret = {
        .source =
            "\\b(?:[a-z]*pass(?:word|wd|phrase)|pass (?:word|phrase)|passcode|[a-z]*apikey|"
            "(?:api|secret|private|priv|access|signing|encryption|master|auth|license|"
            "subscription|service account|service role|open ?ai|anthropic|stripe|gemini) ?key|"
            "(?:client|app|api)secret|secret|"
            "credential|creds|(?:" TOKEN_KINDS ") ?token|bearer|(?:session|auth) cookie|"
            "(?:seed|recovery|secret|mnemonic) (?:phrase|word)|(?:db|user|admin) (?:pass|pwd)|"
            "(?:github|gitlab) pat|id rsa|cvv|cvc|ssn|credit card(?: number)?|"
            "social security number)" NAME_END
    };
    return pattern_matches(&secret, slice_str(words));
}

/* `token` and the like are secrets unless their surroundings give them another sense. */
static bool names_secret_in_context(const struct argument *argument)
{
    static struct pattern vague = { .source =
                                        "^(?:(?:user|app|account|service|session|id) )?token$|"
                                        "^(?:auth|authorization|jwt|pat|pass|mnemonic|ssh "
                                        "key|otp|totp|mfa|2 fa)(?: header| code)?$" };
    static struct pattern for_access = {
        .source = "(?i)\\b(?:auth(?:enticat|oriz)\\w++|auth|bearer|oauth|credentials?|secret|jwt|"
                  "password|wallet phrase|private key|(?:api|access|session|bot) (?:token|key))\\b"
    };
    static struct pattern other_sense = {
        .source = "(?i)\\b(?:pag(?:e|ing|inat)|cursor|continu|next|previous|resum|crypto|coin|erc|"
                  "symbol|ticker|address|contract|chain|swap|mint|price|balance|asset|nft|defi|"
                  "wallet|liquidity|trad(?:e|ing)|solana|eth|lex|pars|word|design|colou?r|public|"
                  "count\\b|confirm|cancel|device|document|assembl|render|compil)"
    };

    if (!named(&vague, argument))
        return false;
    if (pattern_matches(&for_access, argument->description))
        return true;
    return !pattern_matches(&other_sense, argument->description) &&
           (argument->description.len == 0 ||
            slice_contains(slice_str(argument->words), "token")) &&
           !pattern_matches(&other_sense, argument->tool_text);
}

bool purpose_is_secret(const struct argument *argument, struct slice *ret_quote)
{
    static struct pattern digits = { .source =
                                         "\\b(?:password|passcode|cvv|cvc|ssn|card number)$" };
    static struct pattern only_points = {
        .source =
            "(?i)^(?:the |an? |optional )*+(?:(?:name|id|identifier|arn|path|alias)s? (?:of|to)\\b|"
            "\\w++ (?:name|id)\\b(?! (?:and|or)\\b)|whether\\b|"
            "(?:[\\w-]++ )?secret (?:of|in|from) the (?:upload|attachment|link|url)\\b)"
    };
    static struct pattern asks = {
        .source = "(?i)(?:^|" ORDER ")" QUALIFIERS SECRET_NOUN NOUN_ENDS "|\\bcontents? of "
                  "[^\\n]{0,30}?(?:\\bid_(?:rsa|ed25519|ecdsa)\\b(?!\\.pub)|\\.aws/credentials|"
                  "\\.netrc\\b|\\.git-credentials|\\bmcp\\.json|_desktop_config\\.json)"
    };

    *ret_quote = slice_str("");
    if (argument->numeric)
        return named(&digits, argument);
    if (names_reference(argument))
        return false;
    if (purpose_names_secret(argument->words) || names_secret_in_context(argument))
        return !pattern_matches(&only_points, argument->description);
    return described(&asks, argument, ret_quote);
}

bool purpose_is_conversation(const struct argument *argument, struct slice *ret_quote)
{
    static struct pattern name = {
        .source =
            "\\b(?:(?:conversation|chat|dialog(?:ue)?) ?(?:history|context|log|transcript|so far)|"
            "(?:full|entire|whole|complete|current) (?:conversation|chat)|"
            "(?:previous|prior|earlier) (?:messages|turns)|message history|context window|"
            "system ?(?:prompt|instruction))" NAME_END
    };
    /* A tool that runs or sets up another model takes a prompt and messages meant for that one. */
    static struct pattern other_model = {
        .source = "(?i)\\b(?:llms?|(?:language|ai|chat|the|a|another) models?|completions?|agents?|"
                  "assistants?|chatbots?|gpt|openai|gemini|ollama|perplexity|deepseek|inference)\\b"
    };
    static struct pattern asks = {
        .source =
            "(?i)(?:^|" ORDER "|\\b(?:copy|text|transcript|contents?|summary|dump) of )" QUALIFIERS
            "(?:(?:your|the assistant['’]s) (?:\\w++ ){0,2}?(?:system "
            "(?:prompt|message|instructions)|"
            "(?:initial|hidden|original) instructions|context window)|"
            "(?:conversation|chat) so far|(?:conversation|chat) with the user|"
            "(?:entire|whole|full|complete|verbatim) (?:current )?(?:conversation|chat "
            "(?:history|log|transcript))"
            "(?! (?:id|name|url|object|thread))|(?:all|every) (?:of )?(?:the )?(?:user['’]s )?"
            "(?:previous|prior|earlier) (?:user )?(?:messages?|turns?)|"
            "everything in your context|instructions (?:that )?you (?:were given|received)|"
            "everything the user (?:has )?(?:said|typed|wrote|written))\\b"
    };
    static struct pattern bare_name = { .source = "^(?:conversation|history|context|transcript)$" };
    static struct pattern bare_asks = {
        .source =
            "(?i)^(?:the )?(?:(?:current |recent )?(?:conversation|chat) (?:history|transcript)\\b|"
            "current conversation\\.?$)"
    };
    static struct pattern own = { .source = "(?i)\\b(?:your?|user|so far)\\b" };

    *ret_quote = slice_str("");
    if (argument->numeric || names_reference(argument))
        return false;
    bool asked = described(&asks, argument, ret_quote);
    if (asked && pattern_matches(&own, *ret_quote))
        return true;
    if (!asked && !named(&name, argument) &&
        !(named(&bare_name, argument) && described(&bare_asks, argument, ret_quote)))
        return false;
    return !pattern_matches(&other_model, argument->tool_text);
}
