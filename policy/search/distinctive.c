#include "policy/search/distinctive.h"

#include <ctype.h>

#include "policy/text/pattern.h"
#include "proto/base/alloc.h"

#define DIGIT_WEIGHT 33
#define HEX_WEIGHT 40
#define ALPHANUMERIC_WEIGHT 50
#define SHORTEST_MARK 12
#define SHORTEST_PASSWORD 8

static bool next_token(struct slice *rest, struct slice *ret)
{
    size_t len = 0;

    while (rest->len > 0 && !isalnum(rest->at[0]))
        (void)slice_skip(rest, 1);
    while (len < rest->len && isalnum(rest->at[len]))
        len++;
    return len > 0 && slice_take(rest, len, ret);
}

static bool is_wording(struct slice token)
{
    static struct pattern words = {
        .source = "^(?:.{1,3}|(?:[a-z]{1,16}+|[A-Z]{1,12}+)?+(?:[A-Z][a-z]{2,15}+)*+\\d{0,4})$"
    };
    return pattern_matches(&words, token);
}

static uint8_t weight_of(struct slice token)
{
    uint8_t weight = DIGIT_WEIGHT;

    for (size_t i = 0; i < token.len; i++) {
        if (!isxdigit(token.at[i]))
            return ALPHANUMERIC_WEIGHT;
        if (!isdigit(token.at[i]))
            weight = HEX_WEIGHT;
    }
    return weight;
}

static bool find(struct pattern *pattern, struct slice text, struct slice *ret)
{
    size_t offset = 0;
    return pattern_next(pattern, text, &offset, ret);
}

static void clear_public_parts(uint8_t *weights, struct slice value)
{
    static struct pattern parts[] = {
        /* Short tags, then the prefixes that vendors join to the random part. */
        { .source =
              "^(?:[A-Za-z0-9]{1,7}[-_.]){0,3}(?:A[KS]IA|AIzaSy|ATATT3xFfGF0|ATATT3x|ZGV2OmRr|"
              "AgEIcHlwaS5vcmc|AgEI|AXo|BSA|1//0g|pat)?+" },
        /* A JWT's header and claims are much like any other's. */
        { .source = "eyJ[\\w-]++\\.[\\w-]++\\." },
        { .source = "-----BEGIN [A-Z ]++-----(?:\\s|\\\\n)*+(?s:b3Bl.{0,240}|MC4C.{18}|.{0,52})" },
        /* A client must name the host and the user in order to connect. */
        { .source = "://(?:[^/@:\\s]*+(?=:[^/@\\s]*+@)|[^/@\\s]*+(?!@))" },
        { .source = "@[\\w-]++\\.[\\w.:-]++" },
    };

    for (size_t i = 0; i < ARRAY_LEN(parts); i++) {
        struct slice part;
        if (find(&parts[i], value, &part))
            memset(weights + (part.at - value.at), 0, part.len);
    }
}

uint8_t *distinctive_weights(const struct canary *canary)
{
    uint8_t *weights = xcalloc(canary->value.len + 1, 1);

    for (struct slice rest = canary->value, token; next_token(&rest, &token);)
        if (canary->origin != CANARY_REAL || !is_wording(token))
            memset(weights + (token.at - canary->value.at), weight_of(token), token.len);
    clear_public_parts(weights, canary->value);
    return weights;
}

struct slice distinctive_password(struct slice url)
{
    static struct pattern password = { .source = "://[^/@:\\s]*+:\\K[^/@\\s]++(?=@)" };
    struct slice found;

    if (!find(&password, url, &found) || found.len < SHORTEST_PASSWORD || is_wording(found))
        return slice_str("");
    return found;
}

struct slice distinctive_run(struct slice mark)
{
    struct slice longest = slice_str("");

    for (struct slice token; next_token(&mark, &token);)
        if (token.len >= SHORTEST_MARK && token.len >= longest.len)
            longest = token;
    return longest;
}
