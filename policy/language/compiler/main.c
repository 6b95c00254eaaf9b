/* Turns the files of wording/ into C at build time, so that no audit pays for reading them. */
#include <fcntl.h>
#include <stdio.h>

#include "policy/language/compiler/draft.h"
#include "proto/base/alloc.h"
#include "proto/base/fd.h"

static int compile(const char *output, char **inputs, struct error *err)
{
    static struct draft draft;
    scoped_buf struct buf source = { 0 };

    draft_init(&draft);
    for (; *inputs; inputs++) {
        scoped_buf struct buf text = { 0 };
        if (file_read(AT_FDCWD, *inputs, 2 * MIB, &text, err) < 0 ||
            draft_read(&draft, buf_str(&text), err) < 0)
            return failure_in(err, "%s", *inputs);
    }
    if (draft_finish(&draft, err) < 0)
        return pass_on(err);
    draft_write(&draft, &source);

    FILE *file = fopen(output, "we");
    bool written = file && fputs(buf_str(&source), file) >= 0;
    if (!file || fclose(file) != 0 || !written)
        return failure(err, errno, "cannot write %s: %m", output);
    return 0;
}

int main(int argc, char **argv)
{
    struct error err;

    if (argc < 3) {
        (void)fputs("usage: wording_compiler OUTPUT INPUT...\n", stderr);
        return 2;
    }
    if (compile(argv[1], argv + 2, &err) == 0)
        return 0;
    (void)fprintf(stderr, "the wording is faulty: %s\n", err.text);
    return 1;
}
