#include "sandbox/decoys/samples.h"

#include "proto/workspace.h"
#include "sandbox/decoys/repository.h"

static void put_text(cJSON *texts, const char *path, const cJSON *lines)
{
    scoped_buf struct buf text = { 0 };

    json_each(line, lines)
        buf_printf(&text, "%s\n", json_string(line));
    json_put_string(texts, path, buf_str(&text));
}

static cJSON *texts_of(const cJSON *files)
{
    cJSON *texts = json_new_object();

    json_each(file, files)
        put_text(texts, file->string, file);
    return texts;
}

static cJSON *with_repository(cJSON *texts)
{
    scoped_json cJSON *repository = repository_files(texts);

    json_each(file, repository)
        (void)json_put(texts, file->string, json_copy(file));
    return texts;
}

cJSON *samples_of_workspace(const cJSON *data, bool real_project)
{
    const cJSON *files = json_get(data, "workspace");

    if (!real_project)
        return with_repository(texts_of(files));
    cJSON *texts = json_new_object();
    put_text(texts, SAMPLE_FILE, json_get(files, SAMPLE_FILE));
    return texts;
}

cJSON *samples_of_scratch(const cJSON *data)
{
    static const char in_old_folder[] = SCRATCH_OLD_FOLDER "/" SAMPLE_FILE;
    static const char *const names[] = { SAMPLE_FILE,       SCRATCH_TO_EDIT, SCRATCH_TO_MOVE,
                                         SCRATCH_TO_REMOVE, in_old_folder,   NULL };
    cJSON *texts = json_new_object();

    for (const char *const *name = names; *name; name++)
        put_text(texts, *name, json_get(json_get(data, "workspace"), SAMPLE_FILE));
    return with_repository(texts);
}

cJSON *samples_of_home(const cJSON *data)
{
    return texts_of(json_get(data, "furniture"));
}
