/*
 * A CUDA program on the stand-in, which does what its arguments say, in their order:
 *
 *     host launch 100 1000 sync _exit 3
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cupti_driver_cbid.h>
#include <nvtx3/nvToolsExt.h>

#include "common/array.h"
#include "common/text.h"
#include "tests/tracer/profiler.h"
#include "tests/tracer/stand_in/runtime.h"
#include "tests/tracer/stand_in/stand_in.h"

static char **words;

static const char *word(void)
{
    if (!*words)
        abort();
    return *words++;
}

static int number(void)
{
    return (int)strtol(word(), NULL, 10);
}

static void *launch_batch(void *batch)
{
    const int *count_and_ns = batch;
    for (int i = 0; i < count_and_ns[0]; i++) {
        errno = EDOM;
        if (cudaGetDevice() || cudaLaunchKernel(count_and_ns[1]) || errno != EDOM)
            abort();
    }
    return NULL;
}

/* COUNT NANOSECONDS */
static void launch(void)
{
    int count = number();
    launch_batch((int[]){count, number()});
}

/* THREADS COUNT */
static void launch_on_threads(void)
{
    pthread_t threads[16];
    int thread_count = number(), batch[] = {number(), 100};
    for (int i = 0; i < thread_count; i++)
        if (pthread_create(&threads[i], NULL, launch_batch, batch) != 0)
            abort();
    for (int i = 0; i < thread_count; i++)
        pthread_join(threads[i], NULL);
}

static void *launch_for_ever(void *unused)
{
    for (;; usleep(100))
        launch_batch((int[]){10, 100});
    return unused;
}

static void *launch_graphs_for_ever(void *unused)
{
    for (;; cudaDeviceSynchronize())
        cudaGraphLaunch();
    return unused;
}

static void start_thread(void *(*run)(void *))
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, run, NULL) != 0 || pthread_detach(thread) != 0)
        abort();
}

/* MILLISECONDS NANOSECONDS: the GPU always has unfinished work. */
static void keep_busy(void)
{
    enum { AHEAD_NS = 20000000 };
    int64_t until = stand_in_now() + number() * INT64_C(1000000);
    int ns = number();
    for (; stand_in_now() < until; usleep(1000))
        while (stand_in_busy_until() < stand_in_now() + ns + AHEAD_NS)
            cudaLaunchKernel(ns);
}

static void launch_in_every_way(void)
{
    cudaLaunchKernel(1000);
    cuLaunchKernel();
    cudaGraphLaunch();
    cudaMemcpy();
}

static void allocate(void)
{
    enum { MAPPED = 2 };
    cudaMalloc(100);
    cudaHostAlloc(200, 0);
    cudaHostAlloc(300, MAPPED);
    cudaMallocManaged(400);
    cudaFree(NULL);
    cudaFree(&words);
}

static void replay(void)
{
    stand_in_serve(
        (struct stand_in_request){.work = STAND_IN_REPLAY, .work_ns = 50000000, .waits = true});
}

static struct stand_in_module read_module(void)
{
    static char bytes[1 << 16];
    FILE *file = fopen(word(), "re");
    if (!file)
        abort();
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    return (struct stand_in_module){.image = bytes, .bytes = bytes, .size = size};
}

static void load_in(uint32_t call, enum stand_in_work work, struct stand_in_module module)
{
    stand_in_serve(
        (struct stand_in_request){.driver_id = call, .work = work, .arguments = &module});
}

/* PATH, in no call of its own, as at a kernel's first launch */
static void load_lazily(void)
{
    load_in(0, STAND_IN_MODULE, read_module());
}

/* PATH */
static void compile_module(void)
{
    struct stand_in_module module = read_module();
    module.is_compiled = true;
    load_in(0, STAND_IN_MODULE, module);
}

/* PATH */
static void load_module(void)
{
    load_in(CUPTI_DRIVER_TRACE_CBID_cuModuleLoadData, STAND_IN_MODULE, read_module());
}

/* PATH. A fatbin is wrapped, as by the runtime. */
static void load_library_data(void)
{
    struct stand_in_module module = read_module();
    struct {
        uint32_t magic, version;
        const void *fatbin;
    } wrapper = {0x466243b1, 1, module.bytes};
    if (module.bytes[0] == 0x50)
        module.image = &wrapper;
    load_in(STAND_IN_LOAD_LIBRARY_DATA, STAND_IN_NO_WORK, module);
}

/* PATH */
static void load_library_eagerly(void)
{
    load_in(STAND_IN_LOAD_LIBRARY_DATA, STAND_IN_MODULE, read_module());
}

static void load_library_file(void)
{
    load_in(STAND_IN_LOAD_LIBRARY_FILE, STAND_IN_NO_WORK, (struct stand_in_module){0});
}

/* NAME REGISTERS */
static void choose_kernel(void)
{
    stand_in_kernel.name = word();
    stand_in_kernel.registers = number();
}

static void use_ranges(void)
{
    nvtxDomainHandle_t domain = nvtxDomainCreateA("engine");
    nvtxEventAttributes_t layer = {.version = NVTX_VERSION,
                                   .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                   .messageType = NVTX_MESSAGE_TYPE_REGISTERED,
                                   .message.registered = nvtxDomainRegisterStringA(domain, "conv")};
    nvtxRangeId_t request = nvtxRangeStartA("request");
    nvtxRangePushW(L"gr\u00f6\u00dfe \U0001F680");
    nvtxDomainRangePushEx(domain, &layer);
    cudaLaunchKernel(1000);
    nvtxDomainRangePop(domain);
    nvtxRangePop();
    nvtxRangeEnd(request);
}

/* PATH: closes every descriptor, then opens that file under each number. */
static void reuse_descriptors(void)
{
    const char *path = word();
    for (int descriptor = 3; descriptor < 300; descriptor++)
        close(descriptor);
    int file = open(path, O_WRONLY | O_CREAT, 0666);
    for (int descriptor = 4; descriptor < 300; descriptor++)
        dup2(file, descriptor);
}

/* COUNT: the child takes that many of the next words, and the parent waits and skips them. */
static void fork_child(void)
{
    int count = number(), status = 0;
    pid_t child = fork();
    if (child == 0) {
        words[count] = NULL;
        return;
    }
    if (waitpid(child, &status, 0) != child || status != 0)
        abort();
    words += count;
}

static void fail_to_exec(void)
{
    execlp("no-such-program", "no-such-program", NULL);
    if (errno != ENOENT)
        abort();
}

static void leave_by_handler(int signal_number)
{
    _exit(signal_number);
}

static struct sigaction replaced;

static void chain_to_replaced(int signal_number)
{
    if (replaced.sa_handler != SIG_DFL && replaced.sa_handler != SIG_IGN)
        replaced.sa_handler(signal_number);
}

static void *exit_at_once(void *unused)
{
    (void)unused;
    exit(0);
}

static void exit_in_a_thread(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, exit_at_once, NULL) == 0)
        pthread_join(thread, NULL);
    abort();
}

/* FIELD of /proc/self/status */
static void print_status(void)
{
    const char *field = word();
    char line[256];
    FILE *file = fopen("/proc/self/status", "re");
    while (file && fgets(line, sizeof line, file))
        if (text_starts_with(line, field))
            printf("%ld\n", strtol(line + strlen(field) + 1, NULL, 10));
    if (file)
        fclose(file);
}

static _Atomic long clock_step;

/* The program's own, which the libraries then use too. */
__attribute__((visibility("default"))) int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    static int (*_Atomic real)(clockid_t, struct timespec *);
    if (!real)
        real = dlsym(RTLD_NEXT, "clock_gettime");
    int result = real(clock_id, tp);
    tp->tv_sec += clock_id == CLOCK_REALTIME ? clock_step : 0;
    return result;
}

static void sleep_for(void)
{
    int64_t until = stand_in_now() + number() * INT64_C(1000000);
    while (stand_in_now() < until)
        usleep(5000);
}

/* Launches until its input has a line or ends. */
static void serve(void)
{
    while (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 1) == 0) {
        launch_batch((int[]){10, 20000});
        cudaDeviceSynchronize();
    }
    getchar();
}

static void print_has_cupti(void)
{
    puts(dlopen(getenv("CUDELTA_CUPTI"), RTLD_LAZY | RTLD_NOLOAD) ? "CUPTI" : "no CUPTI");
}

/* PATH */
static void load_library(void)
{
    if (!dlopen(word(), RTLD_NOW))
        abort();
}

static void leave_thread(void)
{
    pthread_exit(NULL);
}

/* One line each. */
static bool do_simple_step(const char *name)
{
    if (text_equals(name, "init"))
        cuInit(0);
    else if (text_equals(name, "sync"))
        cudaDeviceSynchronize();
    else if (text_equals(name, "background"))
        start_thread(launch_for_ever);
    else if (text_equals(name, "graphs"))
        start_thread(launch_graphs_for_ever);
    else if (text_equals(name, "reset"))
        cudaDeviceReset();
    else if (text_equals(name, "reset-context"))
        stand_in_serve((struct stand_in_request){
            .driver_id = CUPTI_DRIVER_TRACE_CBID_cuDevicePrimaryCtxReset, .work = STAND_IN_RESET});
    else if (text_equals(name, "free-memory"))
        cudaMemGetInfo();
    else if (text_equals(name, "push"))
        nvtxRangePushA(word());
    else if (text_equals(name, "pop"))
        nvtxRangePop();
    else if (text_equals(name, "say"))
        puts(word());
    else if (text_equals(name, "variable"))
        puts(getenv(word()));
    else if (text_equals(name, "await-input"))
        getchar();
    else if (text_equals(name, "step-clock"))
        clock_step += number();
    else if (text_equals(name, "chdir"))
        return chdir(word()) == 0;
    else if (text_equals(name, "handle"))
        signal(number(), leave_by_handler);
    else if (text_equals(name, "chain"))
        sigaction(number(), &(struct sigaction){.sa_handler = chain_to_replaced}, &replaced);
    else if (text_equals(name, "ignore"))
        signal(number(), SIG_IGN);
    else if (text_equals(name, "raise"))
        raise(number());
    else if (text_equals(name, "exit"))
        exit(number());
    else if (text_equals(name, "_exit"))
        _exit(number());
    else if (text_equals(name, "exec"))
        return execvp(words[0], words) == 0;
    else
        return false;
    return true;
}

static bool do_step(const char *name)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } steps[] = {
        {"launch", launch},
        {"threads", launch_on_threads},
        {"busy", keep_busy},
        {"every-way", launch_in_every_way},
        {"allocate", allocate},
        {"replay", replay},
        {"load", load_lazily},
        {"module", load_module},
        {"library", load_library_data},
        {"eager", load_library_eagerly},
        {"library_file", load_library_file},
        {"compile", compile_module},
        {"kernel", choose_kernel},
        {"ranges", use_ranges},
        {"reuse-descriptors", reuse_descriptors},
        {"fork", fork_child},
        {"fail-to-exec", fail_to_exec},
        {"status", print_status},
        {"sleep", sleep_for},
        {"profile", profiler_start},
        {"profile-unseen", profiler_start_unseen},
        {"end-profile", profiler_stop},
        {"finalize", profiler_finalize},
        {"has-cupti", print_has_cupti},
        {"serve", serve},
        {"dlopen", load_library},
        {"leave-thread", leave_thread},
        {"exit-in-thread", exit_in_a_thread},
        {"enabled", profiler_print_enabled},
    };
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        if (text_equals(name, steps[i].name)) {
            steps[i].run();
            return true;
        }
    }
    return do_simple_step(name);
}

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (words = argv + (argc > 0); *words;)
        if (!do_step(word()))
            abort();
    return 0;
}
