/* A C program with work of its own on the host. It prints what its own timers say. */
#include <alloca.h>
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "tests/tracer/stand_in/runtime.h"

static double seconds = 1;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static int compare(const void *left, const void *right)
{
    return *(const unsigned char *)left - *(const unsigned char *)right;
}

/* Its time is spent in the C library, and in a function that the library calls back. */
static void sort_pixels(void)
{
    unsigned char pixels[9000];
    for (size_t i = 0; i < sizeof pixels; i++)
        pixels[i] = (unsigned char)(i * i >> 3);
    qsort(pixels, sizeof pixels, 1, compare);
}

/* With both an aligned variable and alloca, gcc describes the frame by a DWARF expression. */
static void resize(void)
{
    static volatile size_t size = 64;
    _Alignas(64) volatile char aligned[64];
    volatile char *row = alloca(size);
    for (int i = 0; i < 500000; i++)
        row[0] = aligned[0] = (char)i;
}

static void wait_for_frame(void)
{
    nanosleep(&(struct timespec){0, 300000000}, NULL);
}

static void *time_functions(void *unused)
{
    double start = now(), sorting = 0;
    while (now() - start < seconds) {
        double before = now();
        sort_pixels();
        sorting += now() - before;
        resize();
    }
    printf("%f\n", sorting / (now() - start));
    return unused;
}

/* A signal ends these waits early, whatever its flags. Most of the time goes into entering them. */
static void count_interruptions(void)
{
    int count = 0;
    for (double start = now(); now() - start < seconds;) {
        count += nanosleep(&(struct timespec){0, 1}, NULL) != 0 && errno == EINTR;
        count += ppoll(NULL, 0, &(struct timespec){0, 1}, NULL) < 0 && errno == EINTR;
        for (double end = now() + 1e-4; now() < end;)
            count += poll(NULL, 0, 0) < 0 && errno == EINTR;
    }
    printf("%d\n", count);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    seconds = strtod(argv[2], NULL);
    cudaDeviceSynchronize();
    if (strcmp(argv[1], "waits") == 0) {
        count_interruptions();
        return 0;
    }
    wait_for_frame();
    pthread_t thread;
    return pthread_create(&thread, NULL, time_functions, NULL) || pthread_join(thread, NULL);
}
