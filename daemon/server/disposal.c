#include "daemon/server/disposal.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "sandbox/fs/inroot.h"

#define STACK_BYTES (256 * KIB)

static void *close_one(void *fd)
{
    (void)close(*(int *)fd);
    free(fd);
    return NULL;
}

static void close_aside(int fd)
{
    pthread_attr_t attributes;
    pthread_t thread;
    int *given = xmalloc(sizeof *given);

    *given = fd;
    (void)pthread_attr_init(&attributes);
    (void)pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    (void)pthread_attr_setstacksize(&attributes, STACK_BYTES);
    if (pthread_create(&thread, &attributes, close_one, given) != 0)
        (void)close_one(given);
    (void)pthread_attr_destroy(&attributes);
    /* The number is freed before close blocks. From then on no child can inherit it. */
    while (fcntl(fd, F_GETFD) >= 0)
        (void)sched_yield();
}

int disposal_tame(int fd)
{
    if ((fcntl(fd, F_GETFL) & O_PATH) || fcntl(fd, F_GET_SEALS) >= 0)
        return fd;
    int handle = open(fd_path(fd).text, O_PATH | O_CLOEXEC);
    close_aside(fd);
    return handle;
}

void disposal_hang_up(int *socket)
{
    int unread = 0;

    if (*socket >= 0 && shutdown(*socket, SHUT_RDWR) == 0 &&
        ioctl(*socket, FIONREAD, &unread) == 0 && unread > 0)
        close_aside(fd_take(socket));
    fd_drop(socket);
}
