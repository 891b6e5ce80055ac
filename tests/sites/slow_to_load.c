/* A library with a variable for each thread, which dawdles while the loader relocates it. */
static _Thread_local int per_thread;

__attribute__((visibility("default"))) const int landmark = 1;

static int *address(void)
{
    return &per_thread;
}

__attribute__((used)) static int *(*choose(void))(void)
{
    for (volatile int i = 0; i < 5000000; i++) {
    }
    return address;
}

static int *chosen(void) __attribute__((ifunc("choose")));

__attribute__((used)) static int *(*const needs_relocation)(void) = chosen;
