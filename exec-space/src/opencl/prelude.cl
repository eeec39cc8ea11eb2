// The sizes are defined before this. Each macro that opens a block opens one brace of its two.
#pragma OPENCL FP_CONTRACT OFF

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#if DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define REAL double
#define INTEGER long
#else
#define REAL float
#define INTEGER int
#endif
typedef REAL real;

// An item has LANES consecutive layers. EACH(f, ..) lists f(lane, ..) for them.
#if LANES == 1
typedef real wide;
typedef int wide_mask;
#define EACH(f, a, b) f(0, a, b)
#define FOR_EACH(f, a, b, v) f(0, a, b, v)
#define ANY_LANE(m) (m)
#define COMPONENT(v, n) (v)
#else
typedef JOIN(REAL, LANES) wide;
typedef JOIN(INTEGER, LANES) wide_mask;
#define ANY_LANE(m) any((wide_mask)(m) != 0)
#if LANES == 2
#define EACH(f, a, b) f(0, a, b), f(1, a, b)
#define FOR_EACH(f, a, b, v) f(0, a, b, v.s0) f(1, a, b, v.s1)
#define COMPONENT(v, n) (n == 0 ? (v).s0 : (v).s1)
#else
#define EACH(f, a, b) f(0, a, b), f(1, a, b), f(2, a, b), f(3, a, b)
#define FOR_EACH(f, a, b, v) f(0, a, b, v.s0) f(1, a, b, v.s1) f(2, a, b, v.s2) f(3, a, b, v.s3)
#define COMPONENT(v, n) (n == 0 ? (v).s0 : n == 1 ? (v).s1 : n == 2 ? (v).s2 : (v).s3)
#endif
#endif
// A scalar comparison gives 1 and a vector one -1.
#define TRUTH(condition) ((condition) ? (LANES == 1 ? 1 : -1) : 0)

// One lane, for sweeps. BIND_PACK redefines these for its block.
typedef real pack;
typedef int mask;

#if WIDTH
#define WIDTH_ATTRIBUTE __attribute__((intel_reqd_sub_group_size(WIDTH)))
#else
#define WIDTH_ATTRIBUTE
#endif
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) WIDTH_ATTRIBUTE void
#define COMPARE(a, operator, b) ((pack)(a) operator (pack)(b))
#define SELECT(m, a, b) ((m) ? (pack)(a) : (pack)(b))
#define FMA(a, b, c) fma((pack)(a), (pack)(b), (pack)(c))
#define ANY(m) ANY_LANE(m)

// Memory. `a, i` is a buffer and an element within it.
#define ENTRY(a, i, slots, slot) a[GUARD + ((uint)i / BLOCK * slots + slot) * BLOCK + (uint)i % BLOCK]
#define POINTER(a, i) (a + (uint)(i * STRIDE + k) + GUARD)
#define AT(a, i) (*(global const pack *)POINTER(a, i))
// Each lane comes from a whole pack, so that the compiler can share one load among all shifts.
#define LANE_AT(lane, pointer, shift) \
    COMPONENT(((global const pack *)(pointer))[(lane + shift + MAX_SHIFT) / LANES - MAX_SHIFT / LANES], (lane + shift + MAX_SHIFT) % LANES)
#define SHIFTED(a, i, shift) ((pack)(EACH(LANE_AT, POINTER(a, i), shift)))
#define FLAT(a, i) a[GUARD + i]
#define SET(a, i, v) *(global pack *)POINTER(a, i) = SELECT(WITHIN(first, end), v, 0)
#define SET_TOP(lane, a, i, v) if (k + lane == first) a[GUARD + i] = v;
#define SET_FLAT(a, i, v) { const pack value = v; FOR_EACH(SET_TOP, a, i, value) }

// Wet layers. WET is right for the lanes that are wet themselves.
#define LANE_WITHIN(lane, top, stop) TRUTH(k + lane >= top && k + lane < stop)
#define WITHIN(top, stop) ((mask)(EACH(LANE_WITHIN, (top), (stop))))
#define LANE_WET(lane, shift, unused) TRUTH(shift < 0 ? k + lane + shift >= first : k + lane + shift < end)
#define WET(shift) ((mask)(EACH(LANE_WET, shift, 0)))
#define WET_IN(ranges, i, shift) WITHIN(ENTRY(ranges, i, 2, 0) - (shift), ENTRY(ranges, i, 2, 1) - (shift))

#define ABORT_LANE(lane, code, unused, hit) if (hit) atomic_min(status + code, (uint)own * STRIDE + k + lane);
#define ABORT_IF(m, code) { const mask hits = m & WITHIN(first, end); FOR_EACH(ABORT_LANE, code, 0, hits) }

// Scratch. The layers of a column are dealt into LANES rows, so that neighbouring items use neighbouring
// banks. `offset` counts from `k`, which is a multiple of LANES.
#define PACKS (STRIDE / LANES)
#define TOTAL(total) scratch[total * COLUMNS + column]
#define SCRATCH(place, offset) scratch[TOTALS * COLUMNS + place * PROFILE_LEN + MAX_SHIFT + column * (STRIDE | 1) \
    + ((offset) + MAX_SHIFT) % LANES * PACKS + ((offset) + MAX_SHIFT) / LANES - MAX_SHIFT / LANES + (int)((uint)k / LANES)]
#define LANE_PROFILE(lane, place, shift) SCRATCH(place, lane + shift)
#define PROFILE(place, shift) ((pack)(EACH(LANE_PROFILE, place, shift)))
// For teams, which have one lane. `fmax` passes over a NaN.
#define PICK(place, layer) SCRATCH(place, (int)fmin(fmax((real)(layer), (real)first), (real)(end - 1)) - k)
#define SET_LANE(lane, place, unused, v) SCRATCH(place, lane) = v;
#define SET_PROFILE(place, v) { const pack value = v; FOR_EACH(SET_LANE, place, 0, value) }

// Phases. Elements from `stop` on count as dry.
#if SOLID
#define BIND_RANGE(ranges, i) const int first = 0, end = own < stop;
#else
#define BIND_RANGE(ranges, i) \
    const int first = own < stop ? ENTRY(ranges, i, 2, 0) : 0, end = own < stop ? ENTRY(ranges, i, 2, 1) : 0;
#endif
#define BIND_PACK(ranges, i) \
    typedef wide pack; \
    typedef wide_mask mask; \
    BIND_RANGE(ranges, i) \
    const int k = item % PACKS * LANES; \
    if (first < k + LANES && k < end)
#define FOR_POINT(ranges, i) { const uint item = get_global_id(0); const int own = start + item / PACKS; BIND_PACK(ranges, i)

// A group holds COLUMNS columns. All its items share their layers; one item sweeps each.
#define BIND_COLUMN(n) const int column = n, own = start + get_group_id(0) * COLUMNS + column;
#if COLUMNS * PACKS <= GROUP
#define FOR_ITEMS if (get_local_id(0) < COLUMNS * PACKS) { const uint item = get_local_id(0);
#else
#define FOR_ITEMS for (uint item = get_local_id(0); item < COLUMNS * PACKS; item += GROUP) {
#endif
#define FOR_LAYERS(ranges, i) FOR_ITEMS BIND_COLUMN(item / PACKS) BIND_PACK(ranges, i)
#define FOR_COLUMN(ranges, i) if (get_local_id(0) < COLUMNS) { BIND_COLUMN(get_local_id(0)) BIND_RANGE(ranges, i)

// A sweep takes RUN layers at a time without a branch, so that their loads need not wait for the carry.
#define BIND_LEVEL(n) const int level = n; const bool wet = k + level >= first && k + level < end;
#define SWEEP_DOWN for (int k = first / RUN * RUN; k < end; k += RUN) \
    _Pragma("unroll") for (int n = 0; n < RUN; n++) { BIND_LEVEL(n)
#define SWEEP_UP for (int k = (end + RUN - 1) / RUN * RUN - RUN; k + RUN > first; k -= RUN) \
    _Pragma("unroll") for (int n = 0; n < RUN; n++) { BIND_LEVEL(RUN - 1 - n)

// The usual number of neighbours is gathered without a branch, so that all their loads are in flight
// at once. Slots beyond a row's length hold the ghost.
#define FOR_NEIGHBOURS(slot, length, shortest, usual, longest) \
    _Pragma("unroll") for (int slot = 0; slot < longest; slot++) { \
        const bool slot##_present = slot < shortest || slot < length; \
        if (slot < usual || slot##_present)
