/* Mail addresses and phone numbers in text, each in a form in which equal ones compare equal. */
#pragma once

#include "proto/base/buf.h"

/* Finds the next one from `*offset`, and gives it in lower case; NULL if there is none. */
char *addresses_next_mail(struct slice text, size_t *offset);

/* The same for a run that could be a phone number: its digits, after a + if it had one. */
char *addresses_next_phone(struct slice text, size_t *offset);

/* What is left of an address when the ways of writing it are set aside: a mailbox without its
 * +tag, a number without its country and trunk prefixes. */
char *addresses_key(const char *address);
