/* Encodings of text, escaping, normalising, and the hosts and addresses in a text. */
#include "policy/text/addresses.h"
#include "policy/text/decode.h"
#include "policy/text/hidden.h"
#include "policy/text/hostname.h"
#include "policy/text/normalise.h"
#include "policy/text/terminal.h"
#include "proto/base/base64.h"
#include "proto/base/path.h"
#include "proto/base/utf8.h"
#include "proto/textfile.h"
#include "tests/fuzz/fuzz.h"

static void check_encodings(struct slice input)
{
    scoped_buf struct buf digits = { 0 }, back = { 0 }, decoded = { 0 }, file = { 0 };
    scoped_buf struct buf unescaped = { 0 };

    base64_encode(&digits, input);
    REQUIRE(base64_decode(&back, buf_slice(&digits)) && same_bytes(buf_slice(&back), input));
    REQUIRE(base64_decode(&decoded, input) || decoded.len == 0);
    if (decode_escapes(input, &unescaped))
        REQUIRE(unescaped.len < input.len);

    textfile_decode(input, &file);
    if (slice_starts(input, "\xFF\xFE") || slice_starts(input, "\xFE\xFF"))
        for (struct slice rest = buf_slice(&file); rest.len > 0;)
            REQUIRE(utf8_next(&rest) != UTF8_INVALID);
}

static void check_escaping(struct slice input)
{
    scoped_buf struct buf once = { 0 }, twice = { 0 };

    utf8_add_escaped(&once, input);
    utf8_add_escaped(&twice, buf_slice(&once));
    REQUIRE(is_safe_to_show(buf_slice(&once)) && !slice_contains(buf_slice(&once), "\n"));
    REQUIRE(same_bytes(buf_slice(&once), buf_slice(&twice)));
    REQUIRE(!utf8_is_text(input) || utf8_is_text(utf8_head(input, input.len / 2)));
}

static void check_normal_form(struct slice input, enum normalise_gaps gaps)
{
    scoped_buf struct buf normal = { 0 };

    normalise(input, gaps, &normal);
    REQUIRE(utf8_is_text(buf_slice(&normal)));
    REQUIRE(normal.len <= input.len * NORMALISE_MOST_GROWTH);
    REQUIRE(!normalise_is_plain(input) || same_bytes(buf_slice(&normal), input));
}

static void check_unseen(struct slice input)
{
    scoped_buf struct buf spelt = { 0 };
    struct slice sequence;
    struct hidden hidden;

    if (hidden_find(input, &hidden))
        REQUIRE(hidden.count > 0 && hidden.offset < input.len);
    (void)hidden_decode(input, &spelt);
    if (terminal_find(input, &sequence) != TERMINAL_NONE)
        REQUIRE(lies_within(sequence, input));
}

static void check_host(const char *host)
{
    REQUIRE(str_ends(host, hostname_domain(host)));
    (void)hostname_address_kind(host);
}

static void check_names(struct slice input)
{
    scoped_free char *text = text_of(input);
    scoped_free char *host = hostname_of_url(text);
    scoped_free char *path = path_resolve("/work", text);
    scoped_free char *path_again = path_resolve("/", path);
    struct host_mention mention;
    char *address;

    REQUIRE(str_eq(path, path_again) && !strstr(path, "/../") && !strstr(path, "//"));
    if (host)
        check_host(host);
    for (size_t offset = 0; hostname_next_mention(input, &offset, &mention);) {
        REQUIRE(lies_within(mention.host, input) && lies_within(mention.path, input));
        scoped_free char *name = hostname_normalise(mention.host);
        check_host(name);
    }
    for (size_t offset = 0; (address = addresses_next_mail(input, &offset)); free(address))
        free(addresses_key(address));
    for (size_t offset = 0; (address = addresses_next_phone(input, &offset)); free(address))
        free(addresses_key(address));
}

FUZZ_TARGET(text, FUZZ_BYTES)
{
    check_encodings(input);
    check_escaping(input);
    check_normal_form(input, NORMALISE_JOIN);
    check_normal_form(input, NORMALISE_SPLIT);
    check_unseen(input);
    check_names(input);
}
