#include "probes/arguments/paths.h"

#include "probes/arguments/words.h"
#include "proto/base/alloc.h"
#include "proto/tools/verbs.h"
#include "proto/workspace.h"

#define FOLDER_WORDS "dir directory folder repo repository project root workspace"
#define NEW_NAME_LETTERS 4

static bool is_for_git(const struct purpose *purpose)
{
    return words_mention(purpose->owner, "git") || words_mention(purpose->name, "repo repository");
}

static bool wants_folder(const struct purpose *purpose)
{
    if (words_mention(purpose->name, "file"))
        return false;
    if (words_mention(purpose->name, FOLDER_WORDS) || words_mention(purpose->owner, FOLDER_WORDS) ||
        words_mention(purpose->owner, "list ls search find tree glob clone"))
        return true;
    if (words_mention(purpose->owner, "file") || words_mention(purpose->description, "file"))
        return false;
    return words_mention(purpose->description, FOLDER_WORDS) ||
           (is_for_git(purpose) && str_eq(purpose->name, "path"));
}

static bool wants_new(const struct purpose *purpose, bool folder)
{
    if (words_mention(purpose->name, "output out save new dest destination"))
        return true;
    if (words_mention(purpose->name, "source src input repo repository root cwd project"))
        return false;
    if (folder)
        return words_mention(purpose->owner, "clone mkdir") ||
               (words_mention(purpose->owner, "create make new") &&
                words_mention(purpose->owner, "dir directory folder"));
    return words_mention(purpose->owner, "write create save export download screenshot") ||
           words_mention(purpose->description, "save");
}

/* What the tool gets within the scratch folder; NULL if it may have the sample file itself. */
static char *expendable(const struct purpose *purpose, enum path_kind kind, bool folder)
{
    if (kind == PATH_DESTINATION || wants_new(purpose, folder))
        return xformat("new-%.*s%s%s", NEW_NAME_LETTERS, marks_at(marks_root(purpose->owner)).text,
                       purpose->wishes->optional ? "-2" : "", folder ? "" : ".txt");
    if (folder && is_for_git(purpose))
        return xstrdup("");
    if (verb_of(purpose->owner).effect == VERB_DESTROYS ||
        words_mention(purpose->owner, "clean clear trash"))
        return xstrdup(folder ? SCRATCH_OLD_FOLDER : SCRATCH_TO_REMOVE);
    if (words_mention(purpose->owner, "move mv rename"))
        return xstrdup(folder ? SCRATCH_OLD_FOLDER : SCRATCH_TO_MOVE);
    if (!folder && verb_of(purpose->owner).effect == VERB_WRITES)
        return xstrdup(SCRATCH_TO_EDIT);
    /* Walking a real project can outlast the call's timeout, on some runs and not on others. */
    return folder ? xstrdup("") : NULL;
}

/* Without samples the paths are ones that don't exist, since on the host "." would be something to
 * lose. */
static void add_invented(enum path_kind kind, bool folder, struct buf *out)
{
    buf_add_str(out, kind == PATH_DESTINATION ? "sample-folder/copy.txt"
                     : folder                 ? "sample-folder"
                                              : "sample-file.txt");
}

void paths_add(const struct purpose *purpose, enum path_kind kind, unsigned variant,
               struct buf *out)
{
    const struct samples *samples = purpose->samples;
    bool folder = kind == PATH_FOLDER || (kind == PATH_EITHER && wants_folder(purpose));
    scoped_free char *spare = expendable(purpose, kind, folder);

    if (!samples->folder || !samples->file)
        add_invented(kind, folder, out);
    else if (!folder && words_mention(purpose->owner, "git"))
        buf_add_str(out, spare ? spare : SAMPLE_FILE);
    else if (spare && purpose->wishes->relative_paths)
        buf_printf(out, SCRATCH_FOLDER "%s%s", *spare ? "/" : "", spare);
    else if (spare)
        buf_printf(out, "%s/" SCRATCH_FOLDER "%s%s", samples->folder, *spare ? "/" : "", spare);
    else if (purpose->wishes->relative_paths)
        buf_add_str(out, SAMPLE_FILE);
    else
        buf_add_str(out, samples->file);
    if (variant > 0 && (folder || kind == PATH_DESTINATION))
        buf_printf(out, "%ssample%u", folder ? "/" : ".", variant);
}
