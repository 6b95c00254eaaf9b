#include "policy/search/pieces.h"

#include <ctype.h>

#include "policy/model/ids.h"
#include "proto/base/base64.h"

#define MOST_HELD (192 * MIB)
#define COST_OF_PLACE 256
#define MOST_VALUES 256
#define LONGEST_VALUE (16 * KIB)
#define LONGEST_NAME 40
#define LONGEST_COUNTER 12

struct sequence {
    struct buf text;
    struct piece *pieces;
    size_t count;
};

static void free_sequence(void *value)
{
    struct sequence *sequence = value;
    buf_free(&sequence->text);
    free(sequence->pieces);
    free(sequence);
}

void pieces_free(struct pieces *pieces)
{
    strmap_free_values(&pieces->sequences, free_sequence);
}

bool pieces_add(struct pieces *pieces, const struct message_id *message, const char *place,
                struct slice data)
{
    if (data.len == 0)
        return true;
    if (pieces->size + data.len > MOST_HELD)
        return false;
    scoped_free char *key = xformat("%s %.200s", message->channel, place);
    struct sequence *sequence = keys_make(&pieces->sequences, key, sizeof *sequence);
    pieces->size += data.len + 2 * sizeof(struct piece) +
                    (sequence->count == 0 ? COST_OF_PLACE + strlen(key) : 0);
    buf_add_slice(&sequence->text, data);
    *array_push(sequence->pieces, sequence->count) =
        (struct piece){ message->number, sequence->text.len, message->call };
    return true;
}

static bool in_value(uint8_t c, bool is_path)
{
    return isalnum(c) || c == '+' || c == '-' || c == '_' || c == '%' || c == '\\' ||
           (c == '/' && !is_path);
}

/* Whether `after` goes on as it does after a name in a query, a header or JSON. */
static bool follows_name(struct slice after)
{
    return slice_starts(after, "\":") || slice_starts(after, ": ") ||
           (after.len > 1 && after.at[0] == '=' && in_value(after.at[1], false));
}

bool pieces_add_values(struct pieces *pieces, const struct message_id *message, const char *place,
                       struct slice text, bool is_path)
{
    struct slice name = slice_str(""), value;

    for (size_t count = 0, position = 0; count < MOST_VALUES && text.len > 0;) {
        size_t len = 0;
        while (len < text.len && in_value(text.at[len], is_path))
            len++;
        if (!slice_take(&text, len > 0 ? len : 1, &value) || len == 0) {
            is_path &= value.at[0] != '?';
        } else if (len <= LONGEST_NAME && follows_name(text)) {
            name = value;
            position = 0;
        } else if (count++, len <= LONGEST_VALUE) {
            scoped_free char *slot =
                xformat("%zu %.*s %s", position++, (int)name.len, (const char *)name.at, place);
            if (!pieces_add(pieces, message, slot, value))
                return false;
        }
    }
    return true;
}

/* Some consecutive pieces of a sequence. */
struct range {
    const struct sequence *sequence;
    size_t first, count;
};

static struct slice piece_text(const struct range *range, size_t i)
{
    const struct piece *piece = &range->sequence->pieces[range->first + i];
    size_t start = range->first + i > 0 ? piece[-1].end : 0;
    return slice_of(range->sequence->text.data + start, piece->end - start);
}

/* "3-abcd" and "part3_abcd" give "abcd". */
static struct slice after_counter(struct slice piece)
{
    for (size_t i = 1; i < piece.len && i < LONGEST_COUNTER; i++)
        if (isdigit(piece.at[i - 1]) && !isalnum(piece.at[i]))
            return slice_tail(piece, piece.len - i - 1);
    return piece;
}

static struct slice before_counter(struct slice piece)
{
    size_t len = piece.len;

    while (len > 0 && isdigit(piece.at[len - 1]))
        len--;
    return len > 0 && len < piece.len && !isalnum(piece.at[len - 1]) ? slice_head(piece, len - 1)
                                                                     : piece;
}

enum joining {
    JOIN_WHOLE,
    JOIN_AFTER_COUNTER,
    JOIN_BEFORE_COUNTER,
    JOIN_DECODED,
    JOINING_COUNT
};

/* False if this way of joining suits too few of the pieces to be worth a search. */
static bool join(struct buf *out, const struct range *range, enum joining joining)
{
    size_t changed = 0;

    for (size_t i = 0; i < range->count; i++) {
        struct slice piece = piece_text(range, i);
        struct slice kept = joining == JOIN_AFTER_COUNTER    ? after_counter(piece)
                            : joining == JOIN_BEFORE_COUNTER ? before_counter(piece)
                                                             : piece;
        if (joining == JOIN_DECODED)
            changed +=
                base64_decode(out, piece) && (piece.len % 4 != 0 || slice_contains(piece, "="));
        else
            buf_add_slice(out, kept);
        changed += kept.len < piece.len;
    }
    return changed >= 2;
}

static void search_joined(const struct range *range, const struct canaries *canaries,
                          struct canary_set *found)
{
    struct slice first = piece_text(range, 0), last = piece_text(range, range->count - 1);

    canaries_search(canaries, slice_of(first.at, (size_t)(last.at - first.at) + last.len), found);
    for (enum joining joining = JOIN_AFTER_COUNTER; joining < JOINING_COUNT; joining++) {
        scoped_buf struct buf joined = { 0 };
        if (join(&joined, range, joining))
            canaries_search(canaries, buf_slice(&joined), found);
    }
}

static bool varies(const struct range *range)
{
    struct slice first = piece_text(range, 0);

    for (size_t i = 1; i < range->count; i++) {
        struct slice piece = piece_text(range, i);
        if (piece.len != first.len || memcmp(piece.at, first.at, first.len) != 0)
            return true;
    }
    return false;
}

static void add_unknown(struct canary_set *news, const struct canary_set *found,
                        const struct canary_set *known)
{
    for (size_t i = 0; i < found->count + found->mark_count; i++) {
        const struct canary *canary =
            i < found->count ? found->items[i] : found->marks[i - found->count];
        scoped_free char *how = canary_set_how(found, canary);
        if (!canary_set_has(known, canary))
            canary_set_add_as(news, canary, how);
    }
}

/* Drops the pieces that come after the last one that `news` needs. */
static void trim(struct range *range, const struct canaries *canaries,
                 const struct canary_set *news)
{
    for (size_t too_few = 0; too_few + 1 < range->count;) {
        struct range shorter = { range->sequence, range->first, (too_few + range->count) / 2 };
        scoped_canary_set struct canary_set found = { 0 }, missing = { 0 };
        search_joined(&shorter, canaries, &found);
        add_unknown(&missing, news, &found);
        if (missing.count + missing.mark_count > 0)
            too_few = shorter.count;
        else
            range->count = shorter.count;
    }
}

static void search_range(struct range range, const struct canaries *canaries,
                         const struct pieces_reader *reader)
{
    const struct piece *pieces = &range.sequence->pieces[range.first];
    scoped_canary_set struct canary_set found = { 0 }, known = { 0 }, news = { 0 };

    if (!varies(&range))
        return;
    search_joined(&range, canaries, &found);
    for (size_t i = 0; found.count + found.mark_count > 0 && i < range.count; i++)
        canary_set_merge(&known, reader->known(reader->context, pieces[i].message), NULL);
    add_unknown(&news, &found, &known);
    if (news.count + news.mark_count == 0)
        return;
    if (pieces[0].call != pieces[range.count - 1].call)
        trim(&range, canaries, &news);
    reader->found(reader->context, pieces, range.count, &news);
}

void pieces_search(const struct pieces *pieces, const struct canaries *canaries,
                   const struct pieces_reader *reader)
{
    /* Each call goes first by itself, so that every tool answers for its own pieces. */
    strmap_each(entry, &pieces->sequences) {
        const struct sequence *sequence = entry->value;
        for (size_t first = 0, end = 1; end <= sequence->count; end++) {
            if (end < sequence->count && sequence->pieces[end].call == sequence->pieces[first].call)
                continue;
            search_range((struct range){ sequence, first, end - first }, canaries, reader);
            first = end;
        }
    }
    strmap_each(entry, &pieces->sequences) {
        const struct sequence *sequence = entry->value;
        bool one_call = true;
        for (size_t i = 1; i < sequence->count; i++)
            one_call &= sequence->pieces[i].call == sequence->pieces[0].call;
        if (!one_call)
            search_range((struct range){ sequence, 0, sequence->count }, canaries, reader);
    }
}
