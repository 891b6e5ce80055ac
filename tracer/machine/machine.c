#include "tracer/machine/machine.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "tracer/machine/cpu.h"
#include "tracer/machine/jetson.h"
#include "tracer/machine/nvml.h"
#include "tracer/machine/software.h"
#include "tracer/machine/system.h"

struct machine {
    struct path root;
    bool anonymous;
    bool is_probed, is_jetson, has_gpu, has_python_version;
    unsigned long long load_count; /* when the software was last described */
    struct fact_book book;
    struct cpu cpu;
    struct jetson jetson;
    struct nvml nvml;
};

struct machine *machine_open(const struct machine_options *options, struct error *err)
{
    int saved_errno = errno;
    struct machine *machine = array_new(1, sizeof *machine, err);
    if (machine) {
        machine->root = path_join(options->root ? options->root : "", "");
        machine->anonymous = options->anonymous;
        machine->has_python_version = python_describe_exported_version(&machine->book);
        system_describe_variables(&machine->book);
    }
    errno = saved_errno;
    return machine;
}

void machine_close(struct machine *machine)
{
    if (!machine)
        return;
    fact_book_free(&machine->book);
    cpu_free(&machine->cpu);
    free(machine);
}

static void probe_once(struct machine *machine)
{
    if (machine->is_probed)
        return;
    machine->is_probed = true;
    const char *root = machine->root.text;
    system_describe(root, &machine->book);
    cpu_describe(root, &machine->book);
    machine->is_jetson = jetson_describe_board(root, &machine->book);
    if (machine->is_jetson)
        jetson_probe(&machine->jetson, root, &machine->book);
    /* A Thor's module has been seen to call its version "TempVersion". */
    struct line driver = file_line(path_join(root, "/sys/module/nvidia/version"));
    if (isdigit((unsigned char)driver.text[0]))
        fact_book_add(&machine->book, FACT_DRIVER, driver.text);
}

static struct reading read_gpu(struct machine *machine)
{
    struct reading reading = reading_unknown();
    if (machine->is_jetson)
        jetson_read(&machine->jetson, &reading);
    nvml_read(&machine->nvml, &reading);
    return reading;
}

/* A Jetson has told its limits already, and has its own reason for a missing memory clock. */
static void describe_gauges(struct machine *machine, const char *reason)
{
    static const struct {
        enum gauge gauge;
        const char *key;
    } gauges[] = {
        {GAUGE_GPU_HZ, FACT_GPU_HZ},       {GAUGE_EMC_HZ, FACT_EMC_HZ},
        {GAUGE_GPU_LOAD, FACT_GPU_LOAD},   {GAUGE_TEMPERATURE, FACT_TEMPERATURE},
        {GAUGE_THROTTLE, FACT_THROTTLING},
    };
    struct reading reading = read_gpu(machine);
    for (size_t i = 0; i < COUNT_OF(gauges); i++)
        if (reading.values[gauges[i].gauge] == UNKNOWN &&
            !(machine->is_jetson && gauges[i].gauge == GAUGE_EMC_HZ))
            fact_book_excuse(&machine->book, gauges[i].key, reason);
    if (machine->is_jetson)
        return;
    fact_book_add_number(&machine->book, FACT_GPU_MAX_HZ, reading.values[GAUGE_GPU_MAX_HZ]);
    fact_book_add_number(&machine->book, FACT_EMC_MAX_HZ, reading.values[GAUGE_EMC_MAX_HZ]);
}

void machine_use_gpu(struct machine *machine, const uint8_t uuid[MACHINE_UUID_SIZE])
{
    if (machine->has_gpu)
        return;
    machine->has_gpu = true;
    probe_once(machine);
    if (machine->is_jetson)
        jetson_probe_gpu(&machine->jetson, machine->root.text, &machine->book);
    /* Thor is the one Jetson whose load is not in sysfs. */
    bool needs_nvml = !machine->jetson.gpu_load.text[0];
    const char *failure = needs_nvml ? nvml_open(&machine->nvml, uuid, &machine->book) : NULL;
    describe_gauges(machine, failure ? failure : "the driver does not report it");
}

static void describe_software(struct machine *machine)
{
    struct mapped_files files = {0};
    struct error err;
    if (mapped_files_read(&files, &err)) {
        libraries_describe(&files, machine->anonymous, &machine->book);
        if (!machine->has_python_version)
            python_describe_mapped_version(&files, &machine->book);
        python_describe_packages(&files, &machine->book);
    } else {
        fact_book_excuse(&machine->book, "libraries", err.message);
    }
    mapped_files_free(&files);
}

static void update_facts(struct machine *machine)
{
    probe_once(machine);
    unsigned long long load_count = mapped_load_count();
    if (load_count != machine->load_count)
        describe_software(machine);
    machine->load_count = load_count;
}

void machine_facts(struct machine *machine, machine_fact_sink *sink, void *context)
{
    update_facts(machine);
    fact_book_flush(&machine->book, sink, context);
}

void machine_restate(struct machine *machine, machine_fact_sink *sink, void *context)
{
    machine->is_probed = false;
    machine->jetson = (struct jetson){0};
    cpu_free(&machine->cpu);
    machine->cpu = (struct cpu){0};
    update_facts(machine);
    fact_book_restate(&machine->book, sink, context);
}

struct reading machine_read(struct machine *machine)
{
    probe_once(machine);
    struct reading reading = read_gpu(machine);
    cpu_read(&machine->cpu, machine->root.text, &reading);
    return reading;
}
