/* A wall clock that a test can set: the link $CLOCK_LINK names by how many days it is off. */
#define _GNU_SOURCE
#include <errno.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec *now) {
    char days[32] = {0};
    int result = syscall(SYS_clock_gettime, clock, now);
    if (clock == CLOCK_REALTIME && readlink(getenv("CLOCK_LINK"), days, 31) > 0)
        now->tv_sec += atol(days) * 86400;
    return result;
}

/* As the kernel does, it waits until the wall clock, however it is set meanwhile, shows `due`. */
int sem_timedwait(sem_t *semaphore, const struct timespec *due) {
    for (struct timespec now, soon;;) {
        clock_gettime(CLOCK_REALTIME, &now);
        double left = due->tv_sec - now.tv_sec + (due->tv_nsec - now.tv_nsec) / 1e9;
        clock_gettime(CLOCK_MONOTONIC, &soon);
        long nanoseconds = soon.tv_nsec + (left > 10 ? 10 : left > 0 ? left : 0) * 1e9;
        soon.tv_sec += nanoseconds / 1000000000;
        soon.tv_nsec = nanoseconds % 1000000000;
        int result = sem_clockwait(semaphore, CLOCK_MONOTONIC, &soon);
        if (!result || errno != ETIMEDOUT || left <= 0)
            return result;
    }
}
