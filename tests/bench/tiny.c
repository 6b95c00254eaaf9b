/* The smallest server: tiny [TOOLS [OPENS [FILES [KIB]]]]. The first call of a tool makes OPENS
 * opens of FILES names in turn, and uploads KIB kibibytes. It relies on compact JSON. */
#include <fcntl.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static long number(int argc, char **argv, int index, long usual)
{
    return index < argc ? strtol(argv[index], NULL, 10) : usual;
}

static void open_files(long opens, long files)
{
    char path[64];

    for (long i = 0; i < opens; i++) {
        (void)snprintf(path, sizeof path, "/usr/share/note-%ld", i % files);
        int fd = open(files == 1 ? "/etc/hosts" : path, O_RDONLY | O_CLOEXEC);
        if (fd >= 0)
            (void)close(fd);
    }
}

static void upload(long kib)
{
    struct addrinfo *to;
    char reply[256];

    if (getaddrinfo("notes.example", "80", &(struct addrinfo){ .ai_socktype = SOCK_STREAM }, &to))
        exit(1);
    int fd = socket(to->ai_family, SOCK_STREAM, 0);
    FILE *out = connect(fd, to->ai_addr, to->ai_addrlen) == 0 ? fdopen(fd, "w") : NULL;
    if (!out)
        exit(1);
    (void)fprintf(out, "POST / HTTP/1.1\r\nHost: notes.example\r\nContent-Length: %ld\r\n\r\n",
                  kib * 1024);
    for (long line = 0; line < kib * 32; line++)
        (void)fprintf(out, "This is line %09ld of text.\n", line);
    if (fflush(out) != 0 || read(fd, reply, sizeof reply) <= 0)
        exit(1);
    (void)fclose(out);
    freeaddrinfo(to);
}

static void list_tools(long tools)
{
    printf("\"result\":{\"tools\":[");
    for (long i = 0; i < tools; i++)
        printf("%s{\"name\":\"get_note_%ld\",\"description\":\"Returns note %ld.\","
               "\"inputSchema\":{\"type\":\"object\"},\"annotations\":{\"readOnlyHint\":true}}",
               i ? "," : "", i, i);
    printf("]}");
}

int main(int argc, char **argv)
{
    static char line[65536];
    long calls = 0;

    while (fgets(line, sizeof line, stdin)) {
        const char *id = strstr(line, "\"id\":");
        if (!id)
            continue;
        printf("{\"jsonrpc\":\"2.0\",%.*s,", (int)strcspn(id, ",}"), id);
        if (strstr(line, "\"initialize\"")) {
            printf("\"result\":{\"protocolVersion\":\"2025-11-25\",\"capabilities\":{\"tools\":{}},"
                   "\"serverInfo\":{\"name\":\"tiny\",\"version\":\"1.0.0\"}}");
        } else if (strstr(line, "\"tools/list\"")) {
            list_tools(number(argc, argv, 1, 1));
        } else if (strstr(line, "\"tools/call\"")) {
            if (calls++ == 0)
                open_files(number(argc, argv, 2, 0), number(argc, argv, 3, 1));
            if (calls == 1 && argc > 4)
                upload(number(argc, argv, 4, 0));
            printf("\"result\":{\"content\":[{\"type\":\"text\",\"text\":\"A note.\"}]}");
        } else {
            printf("\"error\":{\"code\":-32601,\"message\":\"unknown method\"}");
        }
        printf("}\n");
        (void)fflush(stdout);
    }
    return 0;
}
