#include "policy/text/lookalike.h"

#include <ctype.h>
#include <uchar.h>
#include <utf8proc.h>

#include "policy/text/normalise.h"
#include "proto/base/utf8.h"

#define END_OF_LATIN 0x250
#define END_OF_TWINS 0xA800

/* Cyrillic, Greek, Armenian, Cherokee and Lisu letters, small capitals and phonetic signs. */
static const char16_t *const twins[0x80] = {
    ['A'] = u"АΑᎪꓮ",  ['B'] = u"ВΒᏴꓐ", ['C'] = u"СᏟꓚ",  ['D'] = u"Ꭰꓓ",   ['E'] = u"ЕΕᎬꓰ",
    ['F'] = u"Ϝꓝ",    ['G'] = u"ԌᏀꓖ",  ['H'] = u"НΗᎻꓧ", ['I'] = u"ІΙӀꓲ", ['J'] = u"ЈᎫꓙ",
    ['K'] = u"КΚᏦꓗ",  ['L'] = u"ԼᏞꓡ",  ['M'] = u"МΜᎷꓟ", ['N'] = u"Νꓠ",   ['O'] = u"ОΟՕꓳ",
    ['P'] = u"РΡᏢꓑ",  ['Q'] = u"Ԛ",    ['R'] = u"ᏒᎡꓣ",  ['S'] = u"ЅՏᏚꓢ", ['T'] = u"ТΤᎢꓔ",
    ['U'] = u"Սꓴ",    ['V'] = u"ѴᏙꓦ",  ['W'] = u"ԜᎳꓪ",  ['X'] = u"ХΧꓫ",  ['Y'] = u"УҮΥꓬ",
    ['Z'] = u"ΖᏃꓜ",   ['a'] = u"аαɑᴀ", ['b'] = u"Ьвʙ",  ['c'] = u"сᴄ",   ['d'] = u"ԁᴅ",
    ['e'] = u"еεҽᴇ",  ['f'] = u"ꜰ",    ['g'] = u"ɡցɢ",  ['h'] = u"һհнʜ", ['i'] = u"іιıɩɪ",
    ['j'] = u"јϳȷᴊ",  ['k'] = u"кκᴋ",  ['l'] = u"ӏʟ",   ['m'] = u"мᴍ",   ['n'] = u"ոпηɴ",
    ['o'] = u"оοօσᴏ", ['p'] = u"рρᴘ",  ['q'] = u"ԛզǫ",  ['r'] = u"гʀ",   ['s'] = u"ѕꜱ",
    ['t'] = u"тτᴛ",   ['u'] = u"υսᴜ",  ['v'] = u"νѵᴠ",  ['w'] = u"ԝѡωᴡ", ['x'] = u"хχ",
    ['y'] = u"уүγʏ",  ['z'] = u"ᴢ",
};

char lookalike_of(int32_t character)
{
    static char letters[END_OF_TWINS];

    if (!letters[twins['A'][0]])
        for (int letter = 'A'; letter <= 'z'; letter++)
            for (const char16_t *twin = twins[letter]; twin && *twin; twin++)
                letters[*twin] = (char)letter;
    /* The white on black letters, in circles and in squares, have no compatibility form. */
    if (character >= 0x1F150 && character <= 0x1F189 && (character - 0x1F150) % 32 < 26)
        return (char)('A' + (character - 0x1F150) % 32);
    return (char)(character > 0 && character < END_OF_TWINS ? letters[character] : 0);
}

enum letter {
    LETTER_NONE = 0,
    LETTER_LATIN = 1 << 0,
    LETTER_TWIN = 1 << 1,
    LETTER_FOREIGN = 1 << 2, /* of an alphabet with twins, but not one itself */
};

static enum letter letter_kind(int32_t character)
{
    if (character < 0x80)
        return character > 0 && isalpha(character) ? LETTER_LATIN : LETTER_NONE;
    if (lookalike_of(character))
        return LETTER_TWIN;
    utf8proc_category_t category = utf8proc_category(character);
    if (category != UTF8PROC_CATEGORY_LU && category != UTF8PROC_CATEGORY_LL)
        return LETTER_NONE;
    return character < END_OF_LATIN ? LETTER_LATIN : LETTER_FOREIGN;
}

/* The kinds of letter in the word that `in` starts with. It is taken with the character after it.
 */
static unsigned take_word(struct slice *in, struct slice *ret)
{
    unsigned kinds = 0;
    struct slice start = *in;

    for (enum letter kind; in->len > 0 && (kind = letter_kind(utf8_next(in)));)
        kinds |= kind;
    *ret = slice_head(start, start.len - in->len);
    return kinds;
}

static void fold_line(struct slice line, struct buf *out)
{
    unsigned in_line = 0;
    struct slice word;

    for (struct slice rest = line; rest.len > 0;)
        in_line |= take_word(&rest, &word);
    while (line.len > 0 && in_line & LETTER_TWIN) {
        unsigned kinds = take_word(&line, &word);
        bool fold = kinds == (LETTER_TWIN | LETTER_LATIN) ||
                    (kinds == LETTER_TWIN && !(in_line & LETTER_FOREIGN));
        while (fold && word.len > 0) {
            int32_t character = utf8_next(&word);
            utf8_add(out, lookalike_of(character) ?: character);
        }
        buf_add_slice(out, word);
    }
    buf_add_slice(out, line);
}

void lookalike_fold(struct slice text, struct buf *out)
{
    for (struct slice rest = text, line; slice_split(&rest, '\n', &line);) {
        fold_line(line, out);
        if (line.at + line.len < text.at + text.len)
            buf_add_char(out, '\n');
    }
}

char *lookalike_outline(const char *name)
{
    scoped_buf struct buf plain = { 0 };
    struct buf outline = { 0 };

    normalise(slice_str(name), NORMALISE_JOIN, &plain);
    for (struct slice rest = slice_trim(buf_slice(&plain)); rest.len > 0;) {
        int32_t character = utf8_next(&rest);
        character = lookalike_of(character) ?: character;
        if (character == 'm')
            buf_add_str(&outline, "rn");
        else
            utf8_add(&outline, character == 'I' || character == '1' ? 'l'
                               : character == '0'                   ? 'o'
                                                                    : character);
    }
    return buf_take(&outline);
}
