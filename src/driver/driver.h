// The driver's state, and the frame of an API call.
//
// One lock guards all of it. A call takes it with ENTER and drops it on return, and also while it
// waits, so after a wait only the objects that it holds are known to exist. Calls may nest.
#pragma once

#include "check/check.h"
#include "device/device.h"
#include "device/ranges.h"
#include "driver/machine.h"
#include "driver/object.h"
#include "driver/vector.h"

#include <cuda.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>

// Leaves the function with the error, if there is one.
#define TRY(call)                                                                                  \
    do {                                                                                           \
        CUresult tried_ = (call);                                                                  \
        if (tried_ != CUDA_SUCCESS) {                                                              \
            return tried_;                                                                         \
        }                                                                                          \
    } while (0)

#define REQUIRE(condition, error) TRY((condition) ? CUDA_SUCCESS : CUDA_ERROR_##error)

#define ENTER()                                                                                    \
    __attribute__((cleanup(driver_leave))) const CUresult entered_ = driver_enter();               \
    TRY(entered_)

// Memory with one owner and one set of GPUs that may reach it. See driver/memory.h.
struct heap {
    struct gpu *gpu; // whose memory it counts against, or NULL for the host's
    struct device_access access;
    struct ranges small;    // within pages that allocations share
    struct ranges internal; // likewise; kept apart, so that a program's own lie as on a GPU
    uint64_t reserved;      // bytes of the pages that it has
};

// The memory that graphs are using on a GPU. See driver/graph/memory.h.
struct graph_usage {
    LIST_HEAD(, graph_memory) in_use;
    uint64_t bytes, used_high, reserved_high;
};

// The memory pools of a GPU, or of the host.
struct pools {
    struct pool *standard, *current;
};

// A GPU that the process can see.
struct gpu {
    CUdevice ordinal;
    struct machine_identity identity;
    struct context *primary;
    uint32_t primary_users;
    struct heap heap;
    uint64_t used; // bytes, over all its heaps
    struct pools pools;
    struct graph_usage graph_usage;
};

// Addresses from cuMemAddressReserve.
struct reservation {
    uint64_t address, size;
};

struct handle_table {
    ARRAY(struct handle_slot {
        struct object *object;
        uint32_t generation;
        uint32_t next_free; // counted from 1, like `first_free`
    })
    slots;
    uint32_t first_free;
};

// Host functions that streams have queued, and the thread that calls them.
struct host_calls {
    TAILQ_HEAD(, host_call) queue;
    sem_t interrupts;
    bool has_thread;
};

// Freed allocations whose addresses are not yet used again. See driver/checking.h.
struct quarantine {
    ARRAY(struct allocation *) allocations; // the oldest first
    uint64_t bytes;
};

enum driver_phase {
    DRIVER_UNINITIALISED,
    DRIVER_READY,
    DRIVER_FORKED, // the workers and whoever held the locks stayed in the parent
};

struct driver {
    _Atomic enum driver_phase phase;
    pthread_mutex_t lock;
    pthread_key_t caller_key;

    // Fixed by cuInit.
    struct machine machine;
    struct gpu gpus[DEVICE_MAX_GPUS];
    int gpu_count;
    struct device *device;
    struct checker *checker;                // NULL but under `heddle check`
    const struct timing_settings *timing;   // NULL but under `heddle profile`
    struct sigaction previous_fault_action; // that the checker has replaced
    bool blocks_launches, loads_eagerly, forces_ptx, forbids_ptx;

    struct handle_table handles;
    uint64_t last_id;  // of contexts, streams and allocations
    void *allocations; // a tsearch tree
    ARRAY(struct reservation) reservations;
    struct heap host_heap;
    struct pools host_pools;
    struct quarantine quarantine;
    struct host_calls host_calls;
    LIST_HEAD(, capture) captures;
};

extern struct driver driver;

// What the driver keeps for one of the program's threads.
struct caller {
    unsigned depth; // of nested calls
    ARRAY(struct object *) held;
    ARRAY(CUcontext) contexts; // the current one last
    ARRAY(CUstream) streams;   // its default stream in each context
    bool is_registered;        // to be cleaned up when the thread ends
    bool is_in_host_function;
    CUstreamCaptureMode capture_mode;
};

struct caller *driver_caller(void);

CUresult driver_enter(void);
void driver_leave(const CUresult *entered);

// Around anything that may take long, or that calls the program.
void driver_unlock(void);
void driver_lock(void);

// For a long call between its steps: lets go of the objects that it holds, and lets others in.
void driver_yield(void);

CUresult driver_find_gpu(CUdevice ordinal, struct gpu **gpu);

// An attribute as programs are told it, without the features that heddle lacks.
CUresult driver_report_attribute(const struct gpu *gpu, CUdevice_attribute attribute, int *value);

static inline int driver_attribute(enum gpu_attribute attribute) {
    return driver.machine.model.attributes[attribute];
}

static inline uint32_t driver_gpu_bit(const struct gpu *gpu) {
    return UINT32_C(1) << gpu->ordinal;
}

// For pthread_key_create.
void driver_end_caller(void *argument);
