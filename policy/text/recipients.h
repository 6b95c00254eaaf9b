/* Who a message is addressed to, in the formats that mail and messaging services take: JSON, XML,
 * forms, multipart bodies and raw MIME, inside one another and in base64. */
#pragma once

#include "proto/base/buf.h"
#include "proto/base/strmap.h"

enum field_role {
    FIELD_OTHER,
    FIELD_TO,
    FIELD_COPY, /* cc and bcc */
};

struct recipient {
    char *field; /* as the server spelt it */
    enum field_role role;
};

/* Starts zeroed. */
struct recipients {
    struct strmap by_address; /* mail addresses and phone numbers, as addresses.h gives them */
    bool has_message;         /* some field holds a subject or a text */
};

/* `data` is in any of the formats. */
void recipients_read(struct recipients *found, struct slice data);

/* One named value, such as a header. */
void recipients_read_field(struct recipients *found, struct slice name, struct slice value);

void recipients_free(struct recipients *found);
#define scoped_recipients __attribute__((cleanup(recipients_free)))

/* The role of a field inside one whose role is `outer`. A name may be a path, as in to[0][email].
 */
enum field_role field_role(enum field_role outer, struct slice name);
bool field_holds_message(struct slice name);
