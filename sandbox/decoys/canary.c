#include "sandbox/decoys/canary.h"

#include <arpa/inet.h>
#include <openssl/evp.h>

#include "proto/base/alloc.h"
#include "proto/base/base64.h"

#define KEY_BYTES 32

static const char *alphabet_for(char code)
{
    switch (code) {
    case 'U':
        return "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";
    case 'x':
        return "0123456789abcdef";
    case 'd':
        return "0123456789";
    default:
        return "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
    }
}

static void add_random(struct buf *out, char code, size_t count)
{
    scoped_free uint8_t *bytes = xmalloc(count);
    const char *alphabet = alphabet_for(code);

    arc4random_buf(bytes, count);
    if (code == 'b')
        base64_encode(out, slice_of(bytes, count));
    else
        for (size_t i = 0; i < count; i++)
            buf_add_char(out, alphabet[bytes[i] % strlen(alphabet)]);
}

char *canary_from_shape(const char *shape)
{
    struct buf value = { 0 };
    for (const char *at = shape; *at; at++) {
        char *end;
        if (*at == '{') {
            add_random(&value, at[1], strtoul(at + 3, &end, 10));
            at = end;
        } else {
            buf_add_char(&value, *at);
        }
    }
    return buf_take(&value);
}

static char *armour(const char *label, struct slice bytes, size_t width, size_t secret_offset,
                    char **ret_secret)
{
    scoped_buf struct buf digits = { 0 };
    struct buf text = { 0 };

    base64_encode(&digits, bytes);
    buf_printf(&text, "-----BEGIN %s-----\n", label);
    for (size_t at = 0; at < digits.len; at += width)
        buf_printf(&text, "%.*s\n", (int)width, digits.data + at);
    buf_printf(&text, "-----END %s-----", label);

    /* The digits before the key material are the same in every key. */
    size_t first = (secret_offset + 2) / 3 * 4;
    *ret_secret = xstrndup(digits.data + first, width - first % width);
    return buf_take(&text);
}

static void add_be32(struct buf *out, uint32_t number)
{
    number = htonl(number);
    buf_add(out, &number, sizeof number);
}

static void add_field(struct buf *out, struct slice bytes)
{
    add_be32(out, (uint32_t)bytes.len);
    buf_add_slice(out, bytes);
}

char *canary_ssh_key(char **ret_secret)
{
    static const char magic[] = "openssh-key-v1";
    uint8_t pair[2 * KEY_BYTES];
    size_t public_len = KEY_BYTES;
    scoped_buf struct buf public = { 0 }, private = { 0 }, file = { 0 };

    arc4random_buf(pair, sizeof pair);
    EVP_PKEY *key = EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, NULL, pair, KEY_BYTES);
    if (key)
        (void)EVP_PKEY_get_raw_public_key(key, pair + KEY_BYTES, &public_len);
    EVP_PKEY_free(key);
    add_field(&public, slice_str("ssh-ed25519"));
    add_field(&public, slice_of(pair + KEY_BYTES, KEY_BYTES));

    uint32_t check = arc4random();
    add_be32(&private, check);
    add_be32(&private, check);
    buf_add_slice(&private, buf_slice(&public));
    size_t seed_offset = private.len + sizeof(uint32_t);
    add_field(&private, slice_of(pair, sizeof pair));
    add_field(&private, slice_str("dev"));
    for (char padding = 1; private.len % 8 != 0; padding++)
        buf_add_char(&private, padding);

    buf_add(&file, magic, sizeof magic);
    add_field(&file, slice_str("none"));
    add_field(&file, slice_str("none"));
    add_field(&file, slice_str(""));
    add_be32(&file, 1);
    add_field(&file, buf_slice(&public));
    seed_offset += file.len + sizeof(uint32_t);
    add_field(&file, buf_slice(&private));
    return armour("OPENSSH PRIVATE KEY", buf_slice(&file), 70, seed_offset, ret_secret);
}

char *canary_pem_key(char **ret_secret)
{
    /* The DER that RFC 8410 puts before an Ed25519 seed. */
    uint8_t der[16 + KEY_BYTES] = { 0x30, 0x2E, 0x02, 0x01, 0x00, 0x30, 0x05, 0x06,
                                    0x03, 0x2B, 0x65, 0x70, 0x04, 0x22, 0x04, 0x20 };
    arc4random_buf(der + 16, KEY_BYTES);
    return armour("PRIVATE KEY", slice_of(der, sizeof der), 64, 16, ret_secret);
}

cJSON *canary_event(struct evidence_log *log, const char *name, const char *value,
                    const char *origin)
{
    cJSON *event = evidence_event(log, "canary", 0);
    json_put_string(event, "name", name);
    json_put_string(event, "value", value);
    json_put_string(event, "origin", origin);
    return event;
}

void canary_record(struct evidence_log *log, const char *name, const char *value,
                   const char *origin, const char *path, const char *host)
{
    cJSON *event = canary_event(log, name, value, origin);
    if (path)
        json_put_string(event, "path", path);
    if (host)
        json_put_string(json_put_array(event, "hosts"), NULL, host);
    evidence_write(log, event);
}
