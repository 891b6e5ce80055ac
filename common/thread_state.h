/* What a sampled thread was doing. Traces store the numbers of these enums: only append. */
#ifndef COMMON_THREAD_STATE_H
#define COMMON_THREAD_STATE_H

enum thread_state {
    THREAD_UNKNOWN,
    THREAD_RUNNING,
    THREAD_WAITING_FOR_GIL,
    THREAD_WAITING_FOR_CORE,
    THREAD_BLOCKED_ON_LOCK, /* or on a condition, a queue or another thread */
    THREAD_SLEEPING,
    THREAD_BLOCKED_ON_DEVICE, /* a socket, a camera or a terminal; or the GPU's driver */
    THREAD_BLOCKED_ON_FILE,
    THREAD_BLOCKED_ON_CHILD, /* a pipe or another process, such as a DataLoader's worker */
    THREAD_STATE_COUNT,
};

/* Work that the interpreter or a framework does on the program's behalf. */
enum thread_activity {
    ACTIVITY_NONE,
    ACTIVITY_GARBAGE_COLLECTION,
    ACTIVITY_IMPORT,
    ACTIVITY_COMPILATION,
    ACTIVITY_COUNT,
};

#endif
