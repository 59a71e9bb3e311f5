// Seeded ways for a warp's lanes to fall on memory.
#pragma once

#include "../support.cuh"

#include <initializer_list>

constexpr unsigned MOST_ITEMS = 2 * KILO;

struct Dice {
    uint32_t state;

    unsigned below(unsigned limit) {
        return scramble(state += 0x9e3779b9) % limit;
    }
    unsigned one_of(std::initializer_list<unsigned> choices) {
        return choices.begin()[below(choices.size())];
    }
};

// The item of each lane.
struct Shape {
    unsigned items[32];
};

// Rows of a matrix, which may be padded, swizzled, shifted or taken by columns.
inline Shape tile_shape(Dice &dice) {
    const unsigned width = dice.one_of({1, 2, 2, 4, 4, 4, 8, 8, 8, 16, 16, 32, 32, 3, 6, 12});
    const unsigned pitch = dice.one_of({width, width, width + 1, width + 2, width + 4, 32, 64});
    const unsigned shift = dice.one_of({0, 0, 0, 0, 1, 2, 4, 5, 8});
    const unsigned swizzle = dice.below(6) || width % 3 == 0 ? 0 : width - 1;
    const unsigned height = dice.below(8) ? 0 : (32 + width - 1) / width;
    Shape shape;
    for (unsigned lane = 0; lane < 32; lane++) {
        const unsigned row = height ? lane % height : lane / width;
        const unsigned column = height ? lane / height : lane % width;
        shape.items[lane] = shift + row * pitch + (column ^ (row & swizzle));
    }
    return shape;
}

// Lanes may have the same item.
inline Shape colliding_shape(Dice &dice) {
    const unsigned kind = dice.below(6), period = dice.one_of({1, 2, 3, 4, 8, 16});
    const unsigned range = dice.one_of({4, 8, 16, 32, 32, 64, 64, 128, 512});
    Shape shape = tile_shape(dice);
    const Shape tile = shape;
    for (unsigned lane = 0; lane < 32; lane++) {
        shape.items[lane] = kind == 0   ? tile.items[lane / period]
                            : kind == 1 ? tile.items[lane % period]
                            : kind == 2 ? tile.items[dice.below(12) ? lane : dice.below(32)]
                                        : dice.below(range);
    }
    return shape;
}

inline uint32_t some_lanes(Dice &dice) {
    const uint32_t half = dice.below(UINT32_MAX), quarter = half & dice.below(UINT32_MAX);
    const uint32_t first = UINT32_MAX >> dice.below(32);
    return dice.below(3) ? UINT32_MAX : dice.one_of({half, quarter, quarter, first});
}
