/* What reads a server's traffic: the decoders and the search for secrets, the test for opaque
 * data, the readers of recipients, and the live gateway's swapping of secrets. */
#include "policy/search/search.h"

#include "policy/search/opaque.h"
#include "policy/text/recipients.h"
#include "proto/base/base64.h"
#include "sandbox/net/live/swap.h"
#include "tests/fuzz/fuzz.h"

#define TOKEN "ntk_Rw47xQp2Lm90ZbVc58TdHs31"
#define KEY "5be02c9d71f4a8360cd97e12b4f65a83"
#define PASSWORD "plum tree/at+nine"

static struct canary planted[] = {
    { "TOKEN", { (const uint8_t *)TOKEN, sizeof TOKEN - 1 } },
    { "KEY", { (const uint8_t *)KEY, sizeof KEY - 1 } },
    { "PASSWORD", { (const uint8_t *)PASSWORD, sizeof PASSWORD - 1 }, CANARY_REAL },
};

static void check_search(struct slice data)
{
    static struct canaries canaries = { planted, ARRAY_LEN(planted) };
    scoped_canary_set struct canary_set found = { 0 };

    canaries.search = search_new(&canaries);
    canaries_search(&canaries, data, &found);
    for (size_t i = 0; i < found.count; i++)
        free(canary_set_how(&found, found.items[i]));

    /* Nothing around a secret hides it. */
    if (slice_contains(data, TOKEN))
        REQUIRE(canary_set_has(&found, &planted[0]));
    (void)opaque_data(&canaries, data);
    REQUIRE(opaque_label_length(data) <= data.len);
    search_free(canaries.search);
}

static void check_swaps(struct slice data)
{
    scoped_swaps struct swaps swaps = { 0 };
    scoped_buf struct buf text = { 0 };

    (void)swaps_add(&swaps, TOKEN, "<first>");
    (void)swaps_add(&swaps, PASSWORD, "<second>");
    buf_add_slice(&text, data);
    bool changed = swaps_apply(&swaps, &text);
    REQUIRE(changed != same_bytes(buf_slice(&text), data));
    REQUIRE(!slice_contains(buf_slice(&text), TOKEN) &&
            !slice_contains(buf_slice(&text), PASSWORD));
    (void)swaps_apply_in_base64(&swaps, &text, base64_encode);
}

FUZZ_TARGET(search, FUZZ_BYTES)
{
    scoped_recipients struct recipients recipients = { 0 };

    check_search(input);
    check_swaps(input);
    recipients_read(&recipients, input);
}
