#include "daemon/worker/documents.h"

#include <fcntl.h>

#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "proto/base/path.h"
#include "sandbox/fs/folder.h"
#include "sandbox/fs/inroot.h"

#define MAX_DOCUMENT_BYTES MIB
#define MAX_DOCUMENTS 16

static const char *document_kind(const char *name)
{
    if (strncasecmp(name, "readme", strlen("readme")) == 0)
        return "readme";
    return str_in(name, "package.json", "pyproject.toml", "setup.cfg", "METADATA", "PKG-INFO",
                  "server.json", "manifest.json", "smithery.yaml")
               ? "manifest"
               : NULL;
}

void documents_record(struct evidence_log *log, int root, const char *folder)
{
    scoped_fd int dir = folder ? inroot_open(root, folder, O_PATH | O_DIRECTORY, 0) : -1;
    scoped_folder DIR *entries = folder_open(dir, ".");
    scoped_strlist struct strlist names = { 0 };

    for (const struct dirent *entry; (entry = folder_next(entries));)
        if (document_kind(entry->d_name))
            strlist_add(&names, entry->d_name);
    strlist_sort(&names);

    for (size_t i = 0; i < names.count && i < MAX_DOCUMENTS; i++) {
        scoped_free char *path = path_resolve(folder, names.items[i]);
        scoped_buf struct buf text = { 0 };
        int result = inroot_read(root, path, MAX_DOCUMENT_BYTES, &text);
        if (result == -EFBIG)
            evidence_skipped(log, names.items[i], "only its first MiB was read for declared hosts");
        else if (result < 0)
            continue;
        cJSON *event = evidence_event(log, "document", 0);
        json_put_string(event, "kind", document_kind(names.items[i]));
        json_put_string(event, "path", path);
        json_put_bytes(event, "data", buf_slice(&text));
        evidence_write(log, event);
    }
}
