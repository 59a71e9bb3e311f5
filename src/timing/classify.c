// From a decoded instruction to what the model needs to know of it. The pipe is that of the latency
// table, and every time comes from the GPU's figures.
#include "timing/code.h"

#include "ir/matrix.h"
#include "sass/latency.h"
#include "sass/widths.h"
#include "timing/cache.h"
#include "timing/convergence.h"

#include <math.h>

enum {
    HOPPER = 90,
    FEWEST_PRODUCT_CYCLES = 4,
    REFERENCE_BITS = 16, // of the factors that the tensor cores' rates are given for
};

struct route {
    uint8_t kind, unit, pipe;
};

static const struct route routes[SASS_PIPE_COUNT] = {
    [SASS_PIPE_NONE] = {KIND_ARITHMETIC, UNIT_NONE, TIMING_PIPE_COUNT},
    [SASS_PIPE_ALU] = {KIND_ARITHMETIC, UNIT_ALU, TIMING_PIPE_ALU},
    [SASS_PIPE_FMA] = {KIND_ARITHMETIC, UNIT_FP32, TIMING_PIPE_FMA},
    [SASS_PIPE_FMA_HEAVY] = {KIND_ARITHMETIC, UNIT_FMA_HEAVY, TIMING_PIPE_FMA},
    [SASS_PIPE_FP16] = {KIND_ARITHMETIC, UNIT_FP16, TIMING_PIPE_FP16},
    [SASS_PIPE_FP64] = {KIND_ARITHMETIC, UNIT_FP64, TIMING_PIPE_FP64},
    [SASS_PIPE_TENSOR] = {KIND_ARITHMETIC, UNIT_TENSOR, TIMING_PIPE_TENSOR},
    [SASS_PIPE_XU] = {KIND_QUEUED_ARITHMETIC, UNIT_XU, TIMING_PIPE_XU},
    [SASS_PIPE_LSU] = {KIND_SHUFFLE, UNIT_LSU, TIMING_PIPE_LSU},
    [SASS_PIPE_TEX] = {KIND_TEXTURE, UNIT_TEX, TIMING_PIPE_TEX},
    [SASS_PIPE_ADU] = {KIND_SPECIAL, UNIT_ADU, TIMING_PIPE_ADU},
    [SASS_PIPE_CBU] = {KIND_ARITHMETIC, UNIT_NONE, TIMING_PIPE_CBU},
    [SASS_PIPE_UNIFORM] = {KIND_ARITHMETIC, UNIT_UNIFORM, TIMING_PIPE_UNIFORM},
};

// Where an opcode differs from the rest of its pipe.
static const uint8_t kinds[SASS_OPCODE_COUNT] = {
    [SASS_LDC] = KIND_LOAD_CONSTANT,
    [SASS_BAR] = KIND_BARRIER,
    [SASS_UCGABAR_ARV] = KIND_CLUSTER_BARRIER,
    [SASS_UCGABAR_WAIT] = KIND_CLUSTER_BARRIER,
    [SASS_LD] = KIND_LOAD,
    [SASS_LDG] = KIND_LOAD,
    [SASS_LDS] = KIND_LOAD,
    [SASS_LDL] = KIND_LOAD,
    [SASS_LDSM] = KIND_LOAD,
    [SASS_ST] = KIND_STORE,
    [SASS_STG] = KIND_STORE,
    [SASS_STS] = KIND_STORE,
    [SASS_STL] = KIND_STORE,
    [SASS_STSM] = KIND_STORE,
    [SASS_STAS] = KIND_STORE,
    [SASS_ATOM] = KIND_ATOMIC,
    [SASS_ATOMG] = KIND_ATOMIC,
    [SASS_ATOMS] = KIND_ATOMIC,
    [SASS_RED] = KIND_REDUCTION,
    [SASS_REDG] = KIND_REDUCTION,
    [SASS_REDAS] = KIND_REDUCTION,
    [SASS_LDGSTS] = KIND_COPY,
    [SASS_LDGDEPBAR] = KIND_COMMIT_COPIES,
    [SASS_ARRIVES] = KIND_TRACK_COPIES,
    [SASS_SYNCS] = KIND_MBARRIER,
    [SASS_MEMBAR] = KIND_MEMBAR,
    [SASS_UBLKCP] = KIND_BULK_COPY,
    [SASS_UBLKRED] = KIND_BULK_COPY,
    [SASS_UTMALDG] = KIND_BULK_COPY,
    [SASS_UTMASTG] = KIND_BULK_COPY,
    [SASS_UTMAREDG] = KIND_BULK_COPY,
    [SASS_UTMACMDFLUSH] = KIND_COMMIT_BULK_COPIES,
    [SASS_HGMMA] = KIND_GMMA,
    [SASS_IGMMA] = KIND_GMMA,
    [SASS_BGMMA] = KIND_GMMA,
    [SASS_QGMMA] = KIND_GMMA,
    [SASS_DEPBAR] = KIND_WAIT_FOR_SCOREBOARD,
    [SASS_BRA] = KIND_BRANCH,
    [SASS_BRX] = KIND_BRANCH,
    [SASS_BRXU] = KIND_BRANCH,
    [SASS_JMP] = KIND_BRANCH,
    [SASS_JMX] = KIND_BRANCH,
    [SASS_JMXU] = KIND_BRANCH,
    [SASS_CALL] = KIND_BRANCH,
    [SASS_RET] = KIND_BRANCH,
    [SASS_EXIT] = KIND_EXIT,
    [SASS_BSSY] = KIND_SET_CONVERGENCE,
    [SASS_BSYNC] = KIND_CONVERGE,
    [SASS_BREAK] = KIND_BREAK,
    [SASS_WARPSYNC] = KIND_SYNC_WARP,
    [SASS_YIELD] = KIND_YIELD,
    [SASS_NANOSLEEP] = KIND_SLEEP,
};

static const struct sass_operand *find_operand(const struct sass_inst *inst,
                                               enum sass_operand_kind kind) {
    for (unsigned i = 0; i < inst->operand_count; i++) {
        if (inst->operands[i].kind == kind) {
            return &inst->operands[i];
        }
    }
    return NULL;
}

static bool has_operand_word(const struct sass_inst *inst, enum sass_word word) {
    for (unsigned i = 0; i < inst->operand_count; i++) {
        if (inst->operands[i].kind == SASS_NAMED && inst->operands[i].words[0] == word) {
            return true;
        }
    }
    return false;
}

static bool has_wide_register(const struct sass_inst *inst) {
    return sass_has(inst, SW_F64) || sass_has(inst, SW_S64) || sass_has(inst, SW_U64);
}

static bool is_wide_product(const struct sass_inst *inst) {
    return sass_has(inst, SW_WIDE) || sass_has(inst, SW_HI);
}

static double unit_cycles(const struct sass_inst *inst, enum timing_unit unit,
                          const struct gpu_timing *figures) {
    switch (unit) {
    case UNIT_FP32:
        return figures->fp32_cycles;
    case UNIT_FMA_HEAVY:
        return figures->multiply_cycles * (is_wide_product(inst) ? 2 : 1);
    case UNIT_ALU:
        return figures->alu_cycles;
    case UNIT_FP16:
    case UNIT_TENSOR: // HFMA2.MMA
        return figures->fp16_cycles;
    case UNIT_FP64:
        return figures->fp64_cycles;
    case UNIT_UNIFORM:
        return figures->uniform_cycles;
    case UNIT_XU: // a conversion of 64 bits is no faster than FP64
        return has_wide_register(inst) ? fmax(figures->fp64_cycles, figures->xu_cycles + 0.5)
                                       : figures->xu_cycles;
    case UNIT_ADU:
        return inst->opcode == SASS_S2R || inst->opcode == SASS_S2UR ? figures->special_cycles
                                                                     : figures->adu_cycles;
    case UNIT_TEX:
        return figures->texture_cycles;
    default:
        return 1;
    }
}

// For an instruction that sets a scoreboard.
static double unit_latency(enum timing_unit unit, const struct gpu_timing *figures) {
    switch (unit) {
    case UNIT_FP64:
        return figures->fp64_latency;
    case UNIT_TENSOR:
        return figures->mma_latency;
    case UNIT_ADU:
        return figures->special_latency;
    case UNIT_LSU:
        return figures->shuffle_latency;
    default:
        return figures->xu_latency;
    }
}

static unsigned factor_bits(const struct sass_inst *inst) {
    switch (inst->opcode) {
    case SASS_HMMA:
    case SASS_HGMMA:
        return sass_has(inst, SW_TF32) ? 32 : 16;
    case SASS_BMMA:
    case SASS_BGMMA:
        return 1;
    default:
        return sass_has(inst, SW_S4) || sass_has(inst, SW_U4) ? 4 : 8;
    }
}

// Narrower factors are faster in proportion, and a sparse product does half the work.
static void classify_product(struct timing_op *op, unsigned target, const struct sass_inst *inst,
                             const struct gpu_timing *figures) {
    const struct sass_matrix_shape shape = sass_matrix_shape(inst);
    const bool is_group = op->kind == KIND_GMMA;
    const unsigned products = shape.m * shape.n * shape.k / (is_group ? IR_WARPGROUP_WARPS : 1);
    const unsigned bits = factor_bits(inst), sparsity = sass_has(inst, SW_SP) ? 2 : 1;
    double rate = is_group ? figures->wgmma_products : figures->mma_products;
    rate = rate * REFERENCE_BITS / bits * sparsity;
    if (inst->opcode == SASS_DMMA) {
        rate = figures->mma_fp64_products;
    } else if (sass_has(inst, SW_F32)) {
        rate /= figures->mma_fp32_sum_factor;
    }
    // Hopper's FP64 products are twice as fast as Ampere's, but only with 16 rows.
    const unsigned padding = inst->opcode == SASS_DMMA && shape.m == 8 && target >= HOPPER ? 2 : 1;
    op->cycles = (float)fmax(products * padding / rate, FEWEST_PRODUCT_CYCLES);
    op->flops_counter = TIMING_TENSOR_OPERATIONS;
    op->flops = 2 * products / WARP_LANES;
    if (is_group) {
        // The warps share B, and each reads its own rows of A unless they are in registers.
        const bool has_a_in_registers = inst->operands[1].kind == SASS_REGISTER;
        const unsigned rows = shape.n + (has_a_in_registers ? 0 : shape.m / sparsity);
        op->amount = rows * shape.k * bits / 8 / TIMING_LINE_BYTES;
        op->unit = UNIT_GMMA;
        op->ends_group = has_operand_word(inst, SW_gsb0);
    }
}

static void count_flops(struct timing_op *op, enum timing_counter counter, uint32_t flops) {
    op->flops_counter = (uint8_t)counter;
    op->flops = flops;
}

static void classify_arithmetic(struct timing_op *op, unsigned target, const struct sass_inst *inst,
                                const struct gpu_timing *figures) {
    switch (inst->opcode) {
    case SASS_FADD:
    case SASS_FMUL:
    case SASS_FFMA:
        count_flops(op, TIMING_FP32_OPERATIONS, inst->opcode == SASS_FFMA ? 2 : 1);
        break;
    case SASS_DADD:
    case SASS_DMUL:
    case SASS_DFMA:
        count_flops(op, TIMING_FP64_OPERATIONS, inst->opcode == SASS_DFMA ? 2 : 1);
        break;
    case SASS_HADD2:
    case SASS_HMUL2:
    case SASS_HFMA2:
        op->pipe = TIMING_PIPE_FP16;
        // The compiler also makes constants with these.
        if (inst->operands[1].index != SASS_RZ && !sass_has(inst, SW_F32)) {
            count_flops(op, TIMING_FP16_OPERATIONS, inst->opcode == SASS_HFMA2 ? 4 : 2);
        }
        break;
    case SASS_IMAD:
        // Its second half takes the dispatch port again, and the stall count waits for that.
        op->extra_slots = is_wide_product(inst) ? (uint8_t)figures->wide_multiply_slots : 0;
        op->extra_stall = op->extra_slots;
        break;
    case SASS_MATCH:
        op->kind = sass_has(inst, SW_ANY) ? KIND_MATCH_ANY : op->kind;
        op->latency += (uint16_t)figures->match_latency;
        break;
    case SASS_REDUX:
        op->latency = (uint16_t)figures->reduction_latency;
        break;
    case SASS_RET:
    case SASS_BRX:
    case SASS_JMX:
        op->is_indirect = true;
        break;
    case SASS_CALL:
        op->is_indirect = find_operand(inst, SASS_REGISTER);
        break;
    default:
        if (op->unit == UNIT_TENSOR) {
            classify_product(op, target, inst, figures);
        }
    }
}

static void classify_memory(struct timing_op *op, const struct sass_inst *inst, unsigned effects) {
    const bool is_beyond_sm = sass_has(inst, SW_GPU) || sass_has(inst, SW_SYS);
    const unsigned cached =
        SASS_READS_GLOBAL | SASS_READS_LOCAL | SASS_WRITES_GLOBAL | SASS_WRITES_LOCAL;
    if ((effects & cached) || inst->opcode == SASS_LDG) {
        op->unit = UNIT_GLOBAL;
    }
    // Before sm_80 an ordinary load is spelled LDG.E.SYS.
    op->bypasses_l1 = sass_has(inst, SW_BYPASS) || sass_has(inst, SW_MMIO) ||
                      (sass_has(inst, SW_STRONG) && is_beyond_sm);
    op->operand = !sass_has(inst, SW_RN)   ? TIMING_INTEGERS
                  : sass_has(inst, SW_F64) ? TIMING_DOUBLES
                                           : TIMING_FLOATS;
    op->compares = sass_has(inst, SW_CAS) || sass_has(inst, SW_CAST);
    op->merges_lanes = sass_has(inst, SW_POPC);
    op->is_matrix = inst->opcode == SASS_LDSM || inst->opcode == SASS_STSM;
    op->is_local_fence = !is_beyond_sm;
    if (inst->opcode == SASS_CCTL && sass_has(inst, SW_IVALL)) {
        op->kind = KIND_INVALIDATE;
    }
}

static void classify_waits(struct timing_op *op, const struct sass_inst *inst) {
    const struct sass_operand *barrier = find_operand(inst, SASS_BARRIER);
    const struct sass_operand *scoreboard = find_operand(inst, SASS_SCOREBOARD);
    const struct sass_operand *count = find_operand(inst, SASS_IMMEDIATE);
    if (barrier) {
        op->index = barrier->index % TIMING_CONVERGENCE_BARRIERS;
    }
    // A BMOV to RZ only clears a barrier for the BSSY that follows.
    if (inst->opcode == SASS_BMOV && barrier && inst->operands->index != SASS_RZ) {
        op->kind = barrier == inst->operands ? KIND_RESTORE_CONVERGENCE : KIND_SAVE_CONVERGENCE;
    } else if (inst->opcode == SASS_WARPGROUP && sass_has(inst, SW_DEPBAR)) {
        op->kind = KIND_WAIT_FOR_GMMA;
        op->amount = count ? (uint32_t)count->value : 0;
    } else if (op->kind == KIND_WAIT_FOR_SCOREBOARD && scoreboard && count &&
               scoreboard->index < SASS_SCOREBOARDS) {
        op->index = scoreboard->index;
        op->amount = (uint32_t)count->value;
    } else if (op->kind == KIND_WAIT_FOR_SCOREBOARD) {
        op->kind = KIND_ARITHMETIC;
    }
}

// A register that stands twice in an instruction is read once.
static void add_read(struct timing_op *op, struct timing_read read) {
    for (unsigned i = 0; i < op->read_count; i++) {
        if (op->reads[i].index == read.index) {
            op->reads[i].is_kept |= read.is_kept;
            return;
        }
    }
    op->reads[op->read_count++] = read;
}

static void find_reads(struct timing_op *op, const struct sass_inst *inst, unsigned banks) {
    unsigned slot = 0;
    for (unsigned i = 0; i < inst->operand_count && slot < TIMING_OPERAND_SLOTS; i++) {
        const struct sass_operand *operand = &inst->operands[i];
        if (operand->is_result || operand->kind == SASS_PREDICATE) {
            continue;
        }
        const bool is_read = operand->kind == SASS_REGISTER && operand->index != SASS_RZ;
        for (unsigned part = 0;
             is_read && part < min_u64(max_u64(operand->width, 1), TIMING_WIDEST_READ); part++) {
            const unsigned index = operand->index + part;
            add_read(op, (struct timing_read){(uint8_t)index, (uint8_t)(index % banks),
                                              (uint8_t)slot, operand->reuse});
        }
        slot++;
    }
}

static void find_constant(struct timing_op *op, const struct sass_inst *inst) {
    const struct sass_operand *constant = find_operand(inst, SASS_CONSTANT);
    op->indexes_constant = constant && ((inst->opcode == SASS_LDC && constant->base != SASS_RZ) ||
                                        (constant->has_uniform && constant->uniform != SASS_URZ));
    op->constant = !constant || op->indexes_constant
                       ? TIMING_NO_CONSTANT
                       : (uint32_t)constant->index << TIMING_BANK_SHIFT | (uint16_t)constant->value;
}

struct timing_op timing_classify(unsigned target, const struct sass_inst *inst,
                                 const struct gpu_timing *figures) {
    const struct sass_traits traits = sass_traits(target, inst);
    const struct route route = routes[traits.pipe];
    struct timing_op op = {
        .kind = kinds[inst->opcode] ? kinds[inst->opcode] : route.kind,
        .unit = route.unit,
        .pipe = route.pipe,
        .control = inst->control,
        .cycles = (float)unit_cycles(inst, route.unit, figures),
        .latency = (uint16_t)unit_latency(route.unit, figures),
    };
    find_constant(&op, inst);
    op.is_seen_by_others = (traits.effects & SASS_WRITES_GLOBAL) || op.kind == KIND_BULK_COPY ||
                           inst->opcode == SASS_BPT ||
                           (inst->opcode == SASS_CALL && sass_has(inst, SW_ABS));
    if (route.unit == UNIT_LSU) {
        classify_memory(&op, inst, traits.effects);
        // Four registers on their way back keep other results from the register file.
        if (op.kind == KIND_LOAD && inst->operands[0].width >= TIMING_WIDEST_READ) {
            op.extra_slots = (uint8_t)figures->wide_load_slots;
        }
    } else {
        classify_arithmetic(&op, target, inst, figures);
        classify_waits(&op, inst);
    }
    op.busy_cycles = route.unit == UNIT_LSU ? (float)figures->address_cycles : op.cycles;
    if (op.unit >= UNIT_FP32 && op.unit <= UNIT_TENSOR) {
        find_reads(&op, inst, (unsigned)figures->register_banks);
    }
    return op;
}
