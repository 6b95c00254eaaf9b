/* Preloaded beside libfaketime, which doesn't know the waits that name their own clock. Without
 * this their deadlines lie a year ahead, and Python's Event.wait never returns. */
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static struct timespec real_deadline(clockid_t clock, const struct timespec *deadline)
{
    const char *setting = getenv("FAKETIME"), *factor = setting ? strchr(setting, 'x') : NULL;
    struct timespec faked = { 0 }, real = { 0 };

    (void)clock_gettime(clock, &faked);
    (void)syscall(SYS_clock_gettime, clock, &real);
    double left = (double)(deadline->tv_sec - faked.tv_sec) +
                  (double)(deadline->tv_nsec - faked.tv_nsec) / 1e9;
    if (factor)
        left /= strtod(factor + 1, NULL);
    double sum = (left < 0 ? 0 : left > 1e9 ? 1e9 : left) + (double)real.tv_nsec / 1e9;
    return (struct timespec){ real.tv_sec + (time_t)sum,
                              (long)((sum - (double)(time_t)sum) * 1e9) };
}

int sem_clockwait(sem_t *sem, clockid_t clock, const struct timespec *abstime)
{
    __typeof__(sem_clockwait) *next = dlsym(RTLD_NEXT, "sem_clockwait");
    struct timespec deadline = real_deadline(clock, abstime);
    return next(sem, clock, &deadline);
}

int pthread_cond_clockwait(pthread_cond_t *cond, pthread_mutex_t *mutex, clockid_t clock_id,
                           const struct timespec *abstime)
{
    __typeof__(pthread_cond_clockwait) *next = dlsym(RTLD_NEXT, "pthread_cond_clockwait");
    struct timespec deadline = real_deadline(clock_id, abstime);
    return next(cond, mutex, clock_id, &deadline);
}
