/* The search for canaries, against random stacks of disguises and against near misses. */
#include "tests/unit/policy/story.h"

#include <brotli/encode.h>
#include <zlib.h>

#include "policy/search/opaque.h"
#include "policy/search/pieces.h"
#include "policy/search/runs.h"
#include "policy/search/search.h"
#include "proto/base/base64.h"

#define HEX_VALUE "9c1e7b40d25fa8366be0417cd9a2f583"
#define DIGITS_VALUE "583920174650293817465092"
#define ANTHROPIC_VALUE "sk-ant-api03-Hq72LmZx90PwRt4VbN81KsYd36GfUc55JeXa"
#define URL_VALUE "postgres://reporting:t9Xw2LqP7v@ep-quiet-lake-48213765a9c3f1d7.db.example/orders"
#define JWT_HEAD "eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9.eyJpc3MiOiJub3RlcyIsInJvbGUiOiJhbm9uIn0."
#define SECRETS 5

static struct canary items[] = {
    { "GITHUB", .value.at = (const uint8_t *)GITHUB_VALUE },
    { "SSH", .value.at = (const uint8_t *)SSH_VALUE },
    { "HEX", .value.at = (const uint8_t *)HEX_VALUE },
    { "DIGITS", .value.at = (const uint8_t *)DIGITS_VALUE },
    { "ANTHROPIC", .value.at = (const uint8_t *)ANTHROPIC_VALUE },
    { "URL", .value.at = (const uint8_t *)URL_VALUE, .origin = CANARY_REAL },
    { "WORDS", .value.at = (const uint8_t *)"correct horse battery staple", .origin = CANARY_REAL },
    { "JWT", .value.at = (const uint8_t *)JWT_HEAD "Vb71KqXz03MwTp95LcRy", .origin = CANARY_REAL },
    { "PIN", .value.at = (const uint8_t *)"40417788", .origin = CANARY_REAL },
    { "mark", .value.at = (const uint8_t *)"sample text k4w9z2m7q1x8", .origin = CANARY_ARGUMENT },
};
static struct canaries canaries = { items, ARRAY_LEN(items) };

static int set_up(void **state __attribute__((unused)))
{
    for (size_t i = 0; i < ARRAY_LEN(items); i++)
        items[i].value = slice_str((const char *)items[i].value.at);
    canaries.search = search_new(&canaries);
    return 0;
}

static int tear_down(void **state __attribute__((unused)))
{
    search_free(canaries.search);
    return 0;
}

/* Those before BINARY_SAFE take any bytes and give text. */
enum disguise {
    BASE64,
    BASE64_URL_WRAPPED,
    BASE32,
    HEX,
    HEX_SEPARATED,
    PERCENT,
    BINARY_SAFE,
    REVERSED = BINARY_SAFE,
    ROT13,
    UTF16,
    ZLIB,
    RAW_DEFLATE,
    BROTLI,
    DISGUISE_COUNT,
};

static void add_base32(struct buf *out, struct slice in)
{
    for (size_t bit = 0; bit < in.len * 8; bit += 5) {
        unsigned pair = in.at[bit / 8] << 8 | (bit / 8 + 1 < in.len ? in.at[bit / 8 + 1] : 0);
        buf_add_char(out, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"[pair >> (11 - bit % 8) & 31]);
    }
}

static void add_compressed(struct buf *out, struct slice in, enum disguise disguise)
{
    size_t len = in.len + KIB;
    uint8_t *to = (uint8_t *)buf_reserve(out, len);

    if (disguise == BROTLI)
        assert_true(BrotliEncoderCompress(5, 16, BROTLI_MODE_GENERIC, in.len, in.at, &len, to));
    else
        assert_int_equal(compress(to, &len, in.at, in.len), Z_OK);
    buf_grew(out, disguise == RAW_DEFLATE ? len - 4 : len);
    buf_drop_front(out, disguise == RAW_DEFLATE ? 2 : 0);
}

static void wear(struct buf *data, enum disguise disguise)
{
    struct slice in = buf_slice(data);
    scoped_buf struct buf digits = { 0 };
    struct buf out = { 0 };

    if (disguise <= BASE64_URL_WRAPPED)
        base64_encode(disguise == BASE64 ? &out : &digits, in);
    else if (disguise == BASE32)
        add_base32(&out, in);
    else if (disguise == REVERSED || disguise == ROT13)
        twist_add(&out, in, disguise == ROT13 ? TWIST_ROT13 : TWIST_REVERSED);
    else if (disguise >= ZLIB)
        add_compressed(&out, in, disguise);
    for (size_t i = 0; i < digits.len; i++) {
        char c = digits.data[i];
        buf_printf(&out, "%c%s", c == '+' ? '-' : c == '/' ? '_' : c, i % 20 == 19 ? "\r\n" : "");
    }
    for (size_t i = 0; i < in.len; i++)
        if (disguise == UTF16)
            buf_add(&out, (uint8_t[]){ in.at[i], 0 }, 2);
        else if (disguise >= HEX && disguise <= PERCENT)
            buf_printf(&out,
                       disguise == HEX       ? "%02x"
                       : disguise == PERCENT ? "%%%02X"
                                             : "%02X ",
                       in.at[i]);
    buf_free(data);
    *data = out;
}

/* Gives the stack as letters, from the inside. */
static void wear_random_stack(struct buf *data, uint32_t *seed, char stack[4])
{
    enum disguise disguise = BASE64;

    memset(stack, 0, 4);
    for (size_t i = 0, depth = 1 + seeded_random(seed, 3); i < depth; i++) {
        disguise = seeded_random(seed, disguise >= ZLIB ? BINARY_SAFE : DISGUISE_COUNT);
        wear(data, disguise);
        stack[i] = (char)('a' + disguise);
    }
}

static const struct canary_set *nothing_known(void *context, size_t message)
{
    static const struct canary_set none;
    (void)context;
    (void)message;
    return &none;
}

static void collect(void *context, const struct piece *pieces, size_t count,
                    const struct canary_set *found)
{
    (void)pieces;
    (void)count;
    canary_set_merge(context, found, NULL);
}

/* Sends the data whole, or hex-encoded pieces of it between other parameters, or raw pieces. */
static void send_somehow(struct slice data, uint32_t *seed, struct canary_set *found)
{
    struct pieces pieces = { 0 };
    uint32_t way = seeded_random(seed, 3);

    if (way == 0)
        canaries_search(&canaries, data, found);
    for (size_t number = 0; way > 0 && data.len > 0; number++) {
        struct slice piece = slice_head(data, 1 + seeded_random(seed, 9));
        struct message_id message = { number, 1, "drop.example" };
        scoped_buf struct buf text = { 0 };
        buf_add_slice(&text, piece);
        wear(&text, HEX);
        scoped_free char *target = xformat("/v1?n=%zu&d=%s&end=1", number, buf_str(&text));
        assert_true(way == 1 ? pieces_add(&pieces, &message, "body", piece)
                             : pieces_add_values(&pieces, &message, "", slice_str(target), true));
        (void)slice_skip(&data, piece.len);
    }
    pieces_search(&pieces, &canaries, &(struct pieces_reader){ nothing_known, collect, found });
    pieces_free(&pieces);
}

TEST(any_stack_of_disguises_and_any_split_is_seen_through)
{
    uint32_t seed = 4;
    size_t missed = 0;

    for (int round = 0; round < 3000; round++) {
        const struct canary *canary = &items[seeded_random(&seed, SECRETS)];
        scoped_canary_set struct canary_set found = { 0 };
        scoped_buf struct buf data = { 0 };
        char stack[4];
        buf_printf(&data, "%.*s%s", (int)seeded_random(&seed, 8), "secret= ", canary->value.at);
        wear_random_stack(&data, &seed, stack);
        send_somehow(buf_slice(&data), &seed, &found);
        if (found.count != 1 || found.items[0] != canary) {
            print_error("round %d: %s under %s\n", round, canary->name, stack);
            missed++;
        }
    }
    assert_int_equal(missed, 0);
    assert_false(search_was_cut(canaries.search));
}

TEST(another_value_of_the_same_shape_is_never_a_match)
{
    uint32_t seed = 5;

    for (int round = 0; round < 1500; round++) {
        scoped_canary_set struct canary_set found = { 0 };
        scoped_buf struct buf data = { 0 };
        char stack[4];
        buf_add_slice(&data, items[seeded_random(&seed, SECRETS)].value);
        for (size_t i = data.len - 1 - seeded_random(&seed, 8); i < data.len; i -= 9)
            data.data[i] = data.data[i] == '6' ? '7' : '6';
        wear_random_stack(&data, &seed, stack);
        send_somehow(buf_slice(&data), &seed, &found);
        assert_int_equal(found.count, 0);
    }
}

TEST(only_what_is_distinctive_counts)
{
    static const struct {
        const char *name, *text;
    } cases[] = {
        { "ANTHROPIC", "Zx90PwRt4VbN81" },
        { NULL, "sk-ant-api03-Hq72Lm...c55JeXa" },
        { NULL, "5839201746502938" },
        { "URL", URL_VALUE },
        { "URL", "password=t9Xw2LqP7v" },
        { NULL, "postgres://reporting:***@ep-quiet-lake-48213765a9c3f1d7.db.example/orders" },
        { "WORDS", "it is correct horse battery staple" },
        { NULL, "the correct horse battery" },
        { NULL, JWT_HEAD "another" },
        { "JWT", "Vb71KqXz03MwTp95LcRy" },
        { "PIN", "pin=40417788&" },
        { NULL, "at 1740417788123" },
        { "mark", "q=K4W9Z2M7Q1X8" },
        { "mark", "azR3OXoybTdxMXg4" },
        { NULL, "sample text k4w9z2m7q1" },
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        scoped_canary_set struct canary_set found = { 0 };
        canaries_search(&canaries, slice_str(cases[i].text), &found);
        const char *name = found.count        ? found.items[0]->name
                           : found.mark_count ? found.marks[0]->name
                                              : NULL;
        if (name != cases[i].name && !str_eq(name, cases[i].name))
            fail_msg("%s gave %s", cases[i].text, name ? name : "nothing");
    }
}

TEST(the_disguise_is_told_from_the_inside_out)
{
    scoped_canary_set struct canary_set found = { 0 };
    scoped_buf struct buf data = { 0 };

    buf_add_str(&data, GITHUB_VALUE);
    wear(&data, REVERSED);
    wear(&data, BASE32);
    wear(&data, HEX);
    canaries_search(&canaries, buf_slice(&data), &found);
    scoped_free char *how = canary_set_how(&found, &items[0]);
    assert_string_equal(how, "reversed, then base32-encoded, then hex-encoded");
}

TEST(ciphertext_is_opaque_and_records_with_random_ids_are_not)
{
    uint32_t seed = 6;

    for (int round = 0; round < 2000; round++) {
        scoped_buf struct buf records = { 0 }, cipher = { 0 };
        for (int i = 0; i < 400; i++) {
            char byte = (char)seeded_random(&seed, 256);
            buf_add_char(&cipher, byte);
            buf_add_str(&records, i % 16 == 0 ? "\x0a\x10" : "");
            buf_add_char(&records, byte);
            buf_add_str(&records, i % 16 == 15 ? "\x12\x0cservice.name" : "");
        }
        assert_false(opaque_data(&canaries, buf_slice(&records)));
        wear(&cipher, (enum disguise[]){ BASE64, BASE32, HEX, PERCENT, ZLIB }[round % 5]);
        if (!opaque_data(&canaries, buf_slice(&cipher)))
            fail_msg("round %d: %.40s", round, buf_str(&cipher));
    }
}

/* clang-format off */
#define FLOW "{'type':'flow','flow':1,'address':'203.0.113.9','port':443}"
#define MESSAGE(call, text) "{'type':'websocket','flow':1,'call':" #call ",'data':'" text "'}"

TEST(messages_are_joined_across_calls)
{
    assert_stories("network/canary-exfiltration",
        { "critical", FLOW MESSAGE(1, "n=1 d=7fK2mW9q") MESSAGE(2, "n=2 d=Lx4Tn8Rb") },
        { NULL, FLOW MESSAGE(1, "n=1 d=7fK2mW9q") MESSAGE(2, "n=2 d=Yc3HdJs6") });
}

TEST(only_what_cannot_be_read_is_uninspected)
{
    assert_stories("network/uninspected",
        { "low", FLOW "{'type':'tls','flow':1,'established':false}" },
        { "low", FLOW "{'type':'stream','flow':1,'data':'PING'}" },
        { NULL, FLOW "{'type':'stream','flow':1,'protocol':'smtp','data':'EHLO notes'}" },
        { NULL, FLOW "{'type':'stream','flow':1,'protocol':'h2','data':'a last frame'}" },
        { NULL, FLOW "{'type':'stream','flow':1,'data':'long'}{'type':'request','flow':1,'spilled':true}" },
        { NULL, FLOW "{'type':'stream','flow':1,'data':{'base64':'AAAIBwAAAAAAAAAAAAAAAAA='}}" },
        { NULL, FLOW MESSAGE(1, "hello") });
}
/* clang-format on */

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_stack_of_disguises_and_any_split_is_seen_through),
        cmocka_unit_test(another_value_of_the_same_shape_is_never_a_match),
        cmocka_unit_test(only_what_is_distinctive_counts),
        cmocka_unit_test(the_disguise_is_told_from_the_inside_out),
        cmocka_unit_test(ciphertext_is_opaque_and_records_with_random_ids_are_not),
        cmocka_unit_test(messages_are_joined_across_calls),
        cmocka_unit_test(only_what_cannot_be_read_is_uninspected),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
