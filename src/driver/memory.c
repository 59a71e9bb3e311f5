#include "driver/memory.h"

#include "driver/checking.h"

#include <search.h>
#include <stdlib.h>

// Ranges that overlap compare as equal.
static int compare(const void *left, const void *right) {
    const struct allocation *a = left, *b = right;
    if (a->address < b->address) {
        return b->address - a->address < a->size ? 0 : -1;
    }
    return a->address - b->address < b->size ? 0 : 1;
}

bool memory_list(struct allocation *allocation) {
    struct allocation **node = tsearch(allocation, &driver.allocations, compare);
    allocation->is_listed = node && *node == allocation;
    allocation->id = ++driver.last_id;
    return allocation->is_listed;
}

void memory_unlist(struct allocation *allocation) {
    if (allocation->is_listed) {
        tdelete(allocation, &driver.allocations, compare);
        allocation->is_listed = false;
    }
}

struct allocation *memory_find_overlap(uint64_t address, uint64_t size) {
    struct allocation key;
    key.address = address;
    key.size = size;
    struct allocation **node = tfind(&key, &driver.allocations, compare);
    return node ? *node : NULL;
}

struct allocation *memory_find(uint64_t address) {
    return memory_find_overlap(address, 1);
}

// Neighbours that cuMemMap placed in one reservation count as one.
struct allocation *memory_find_range(uint64_t address, uint64_t size) {
    struct allocation *first = memory_find(address), *last = first;
    while (last && last->address + last->size - address < size) {
        last = last->kind == MEMORY_MAPPED ? memory_find(last->address + last->size) : NULL;
        last = last && last->kind == MEMORY_MAPPED ? last : NULL;
    }
    return last ? first : NULL;
}

uint64_t memory_available(const struct gpu *gpu) {
    return min_u64((uint64_t)driver.machine.model.memory - gpu->used,
                   device_available(driver.device));
}

static uint64_t take_pages(struct heap *heap, uint64_t size) {
    uint64_t address = 0;
    if (!heap->gpu || size <= memory_available(heap->gpu)) {
        address = device_allocate(driver.device, size, heap->access);
    }
    if (address) {
        if (driver.checker && heap->gpu) {
            device_hide(driver.device, address);
        }
        heap->reserved += size;
        if (heap->gpu) {
            heap->gpu->used += size;
        }
    }
    return address;
}

static void give_pages(struct heap *heap, uint64_t address, uint64_t size) {
    device_free(driver.device, address);
    heap->reserved -= size;
    if (heap->gpu) {
        heap->gpu->used -= size;
    }
}

static struct ranges *small_ranges(struct heap *heap, enum memory_kind kind) {
    return kind == MEMORY_INTERNAL ? &heap->internal : &heap->small;
}

static uint64_t take_small(struct heap *heap, enum memory_kind kind, uint64_t size) {
    struct ranges *ranges = small_ranges(heap, kind);
    uint64_t address = ranges_take(ranges, size);
    uint64_t page = address ? 0 : take_pages(heap, DEVICE_PAGE_SIZE);
    if (page && ranges_add_span(ranges, page, DEVICE_PAGE_SIZE)) {
        address = ranges_take(ranges, size);
    } else if (page) {
        give_pages(heap, page, DEVICE_PAGE_SIZE);
    }
    return address;
}

// The bytes that it takes in its heap.
static uint64_t room_of(const struct allocation *allocation) {
    return allocation->size + (driver.checker ? check_gap_after(allocation->size) : 0);
}

uint64_t memory_first_page(const struct allocation *allocation) {
    return allocation->address - allocation->address % DEVICE_PAGE_SIZE;
}

uint64_t memory_page_bytes(const struct allocation *allocation) {
    return align_up(room_of(allocation), DEVICE_PAGE_SIZE);
}

static void close_allocation(struct object *object) {
    struct allocation *allocation = (struct allocation *)object;
    struct heap *heap = allocation->heap;
    uint64_t page = memory_first_page(allocation);
    if (heap || allocation->is_listed) {
        check_reclaim(driver.checker, allocation->address);
    }
    if (!heap && allocation->is_listed && allocation->kind != MEMORY_IMPORTED) {
        device_unmap(driver.device, allocation->address);
    } else if (heap && room_of(allocation) > MEMORY_LARGEST_SMALL) {
        give_pages(heap, page, memory_page_bytes(allocation));
    } else if (heap && ranges_give(small_ranges(heap, allocation->kind), allocation->address) ==
                           RANGES_SPAN_UNUSED) {
        ranges_remove_span(small_ranges(heap, allocation->kind), page, DEVICE_PAGE_SIZE);
        give_pages(heap, page, DEVICE_PAGE_SIZE);
    }
    memory_unlist(allocation);
    object_release(allocation->source);
    free(allocation->advice);
    allocation->source = NULL;
    allocation->advice = NULL;
}

const struct object_type allocation_type = {sizeof(struct allocation), close_allocation, NULL};

static struct allocation *create(struct context *context, enum memory_kind kind, uint64_t size) {
    struct allocation *allocation = object_create(&allocation_type, context);
    if (allocation) {
        allocation->kind = kind;
        allocation->size = size;
        allocation->gpu = context ? context->gpu : &driver.gpus[0];
    }
    return allocation;
}

static CUresult finish(struct allocation *allocation, struct allocation **result) {
    if (!allocation->address || !memory_list(allocation)) {
        object_close(allocation);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    checking_note_allocation(allocation);
    *result = allocation;
    return CUDA_SUCCESS;
}

CUresult memory_allocate(struct heap *heap, struct context *context, enum memory_kind kind,
                         uint64_t size, struct allocation **result) {
    struct allocation *allocation = size <= INT64_MAX ? create(context, kind, size) : NULL;
    REQUIRE(allocation, OUT_OF_MEMORY);
    allocation->gpu = heap->gpu ? heap->gpu : allocation->gpu;
    if (driver.checker && kind == MEMORY_INTERNAL) {
        heap = &driver.host_heap; // the driver writes it directly, so it cannot be hidden
    }
    allocation->address =
        room_of(allocation) > MEMORY_LARGEST_SMALL
            ? take_pages(heap, memory_page_bytes(allocation))
            : take_small(heap, kind, align_up(room_of(allocation), MEMORY_ALIGNMENT));
    allocation->heap = allocation->address ? heap : NULL;
    return finish(allocation, result);
}

CUresult memory_adopt(struct context *context, enum memory_kind kind, uint64_t address,
                      uint64_t size, struct allocation **result) {
    struct allocation *allocation = create(context, kind, size);
    REQUIRE(allocation, OUT_OF_MEMORY);
    allocation->address = address;
    return finish(allocation, result);
}

// Pools keep allocations that are not listed, so this goes through the handles.
void memory_set_access(struct heap *heap, struct device_access access) {
    heap->access = access;
    const struct allocation *allocation;
    for (uint32_t cursor = 0; (allocation = object_next(&allocation_type, &cursor));) {
        if (allocation->heap == heap) {
            device_set_access(driver.device, allocation->address, access);
        }
    }
}

CUresult memory_find_location(CUmemLocation location, struct gpu **gpu) {
    *gpu = NULL;
    switch (location.type) {
    case CU_MEM_LOCATION_TYPE_DEVICE:
        return driver_find_gpu(location.id, gpu);
    case CU_MEM_LOCATION_TYPE_HOST_NUMA:
        return location.id >= 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
    case CU_MEM_LOCATION_TYPE_HOST:
    case CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT:
        return CUDA_SUCCESS;
    default:
        return CUDA_ERROR_INVALID_VALUE;
    }
}

CUresult memory_apply_grants(struct device_access *access, const CUmemAccessDesc *grants,
                             size_t count) {
    REQUIRE(grants && count, INVALID_VALUE);
    for (size_t i = 0; i < count; i++) {
        struct gpu *gpu;
        TRY(memory_find_location(grants[i].location, &gpu));
        uint32_t bit = gpu ? driver_gpu_bit(gpu) : 0;
        CUmemAccess_flags flags = grants[i].flags;
        bool writes = flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
        bool reads = writes || flags == CU_MEM_ACCESS_FLAGS_PROT_READ;
        REQUIRE(reads || flags == CU_MEM_ACCESS_FLAGS_PROT_NONE, INVALID_VALUE);
        access->readers = reads ? access->readers | bit : access->readers & ~bit;
        access->writers = writes ? access->writers | bit : access->writers & ~bit;
    }
    return CUDA_SUCCESS;
}
