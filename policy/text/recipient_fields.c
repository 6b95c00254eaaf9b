/* What a field's name says of its value. Only listed words make a recipient, so that from,
 * reply-to, author, assigned-to and the like never do. */
#include "policy/services.h"
#include "policy/text/pattern.h"
#include "policy/text/recipients.h"

#define NAME_LOOKED_AT 200

static enum field_role role_of_word(const char *word)
{
    static struct pattern copy = {
        .source = "^(?:b?ccs?|copy|copies)(?:recipients?|address(?:es)?|e?mails?|list)?$"
    };
    static struct pattern to = {
        .source = "^(?:(?:mail|send|rcpt)?tos?|recipients?|rcpts?|receivers?|personalizations?|"
                  "destinations?|dst|msisdn)(?:recipients?|address(?:es)?|e?mails?|list|numbers?)?$"
    };

    return pattern_matches(&copy, slice_str(word)) ? FIELD_COPY
           : pattern_matches(&to, slice_str(word)) ? FIELD_TO
                                                   : FIELD_OTHER;
}

/* Such a word neither makes a recipient nor ends one. */
static bool is_filler(const char *word)
{
    static struct pattern filler = {
        .source = "^(?:\\d*+|e|x|(?:e?mail)?address(?:es)?|addrs?|e?mails?|mailbox|list|member|"
                  "items?|value|phones?|mobile|numbers?|send|forward|resent|envelope|blind|carbon|"
                  "hidden|extra|additional|message|sms|identifier)$"
    };
    return pattern_matches(&filler, slice_str(word));
}

static enum field_role role_of_step(enum field_role outer, struct slice step)
{
    scoped_strlist struct strlist words = { 0 };
    enum field_role role = outer;

    services_split_words(step, &words);
    strlist_each(word, &words) {
        enum field_role own = role_of_word(word);
        if (own == FIELD_OTHER && !is_filler(word))
            return FIELD_OTHER;
        role = own > role ? own : role;
    }
    return role;
}

enum field_role field_role(enum field_role outer, struct slice name)
{
    static struct pattern step = { .source = "[^.:\\[\\]]++" };
    struct slice match;

    name = slice_tail(name, NAME_LOOKED_AT);
    for (size_t offset = 0; pattern_next(&step, name, &offset, &match);)
        outer = role_of_step(outer, match);
    return outer;
}

bool field_holds_message(struct slice name)
{
    static struct pattern message = {
        .source = "(?i)(?:subject|body|text|messages?|msg|html|content|template(?:_?id)?|twiml|"
                  "content_?sid|media_?url|messaging_?product)\\]?$"
    };
    return pattern_matches(&message, slice_tail(name, NAME_LOOKED_AT));
}
