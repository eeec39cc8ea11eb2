// What the layer itself does on a device: moving and counting bits. BITS, GUARD, DIGITS and GROUP are defined before this.
#if BITS == 64
typedef long bits;
#define FRACTION 52
#define LOWEST_UNIT 0
#else
typedef int bits;
#define FRACTION 23
#define LOWEST_UNIT (1074 - 149)
#endif
#define MAGNITUDE (((ulong)1 << (BITS - 1)) - 1)

// An entry of a pack list is a column's element, its first wet layer, the number of those, and its place in the
// halo buffer. `field` is the part of a field that holds `elements` elements from `origin` on.
kernel void pack_columns(
    global bits *field, global bits *packed, global const int *list,
    const int entries, const int layers, const int stride, const int origin, const int elements,
    const int slot, const int outward
) {
    const size_t entry = get_global_id(0) / layers, layer = get_global_id(0) % layers;
    if (entry >= entries) return;
    global const int *own = list + GUARD + 4 * entry;
    const uint element = own[0] - origin;
    if (element >= elements || layer >= own[2]) return;
    global bits *here = field + GUARD + element * stride + own[1] + layer, *there = packed + own[3] + slot * own[2] + layer;
    if (outward) *there = *here; else *here = *there;
}

// Each group leaves the digits of its exact sum, its least and its greatest key, and its count.
// Each element's wet layers are in `ranges`, which is stored in blocks and has it `shift` elements later.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void tally(
    global const bits *field, global const int *ranges, global long *results,
    const int start, const int stop, const int shift, const int stride, const int block, const int flat
) {
    local long rows[DIGITS + 3][GROUP];
    const int own = get_local_id(0);
    for (int digit = 0; digit < DIGITS; digit++) rows[digit][own] = 0;
    long least = LONG_MAX, greatest = LONG_MIN, count = 0;
    for (uint point = (uint)start * stride + get_global_id(0); point < (uint)stop * stride; point += get_global_size(0)) {
        const int element = (int)(point / stride) + shift, layer = point % stride;
        global const int *range = ranges + GUARD + element / block * 2 * block + element % block;
        const bits value = field[GUARD + point];
        if (flat ? range[0] == range[block] : layer < range[0] || layer >= range[block]) continue;
        const long magnitude = value & MAGNITUDE, key = value < 0 ? -1 - magnitude : magnitude;
        least = min(least, key);
        greatest = max(greatest, key);
        count++;
        const int exponent = magnitude >> FRACTION, position = max(exponent - 1, 0) + LOWEST_UNIT;
        const ulong mantissa = magnitude & (((ulong)1 << FRACTION) - 1) | (ulong)(exponent > 0) << FRACTION;
        const ulong upper = mantissa >> (32 - position % 32);
        const long sign = value < 0 ? -1 : 1;
        rows[position / 32][own] += sign * (long)(mantissa << position % 32 & 0xffffffff);
        rows[position / 32 + 1][own] += sign * (long)(upper & 0xffffffff);
        rows[position / 32 + 2][own] += sign * (long)(upper >> 32);
    }
    rows[DIGITS][own] = least;
    rows[DIGITS + 1][own] = greatest;
    rows[DIGITS + 2][own] = count;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int row = own; row < DIGITS + 3; row += GROUP) {
        long total = rows[row][0];
        for (int item = 1; item < GROUP; item++) {
            const long value = rows[row][item];
            total = row == DIGITS ? min(total, value) : row == DIGITS + 1 ? max(total, value) : total + value;
        }
        results[get_group_id(0) * (DIGITS + 3) + row] = total;
    }
}

// Each group leaves the bits of the largest magnitude that it finds among the values from `start` to `stop`.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void largest(
    global const bits *field, global long *results, const int start, const int stop
) {
    local long found[GROUP];
    long most = 0;
    #pragma unroll 8
    for (uint point = start + get_global_id(0); point < (uint)stop; point += get_global_size(0)) {
        most = max(most, (long)(field[GUARD + point] & MAGNITUDE));
    }
    found[get_local_id(0)] = most;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) > 0) return;
    for (int item = 1; item < GROUP; item++) most = max(most, found[item]);
    results[get_group_id(0)] = most;
}
