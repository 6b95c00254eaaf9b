/* Closing what a client sent can block for as long as it likes: a socket may linger, and a FUSE
 * file waits for its owner's answer. The daemon's own thread never closes such a thing. */
#pragma once

/* Gives a descriptor of the same file that is safe to close, or -1, and takes `fd` over. */
int disposal_tame(int fd);

/* For a client's connection, whose unread bytes may carry descriptors. Leaves -1. */
void disposal_hang_up(int *socket);
