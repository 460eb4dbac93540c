# One tick in Cython. A vector loop moves a block of particles and flags the few that met a wall or
# the end of their life, and only those take the branching path.

from libc.math cimport floorf
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from fx.compiler cimport always_inline_void, trailing_zeros, unaliased
from fx.particles.pool cimport Columns

# int32_t is 16.16 fixed point.
ctypedef fused coord:
    int32_t
    float

cdef enum:
    BLOCK = 64  # one bit of a word each

# Places in Rules.values, which hold coords. The order is that of the kernel's RULE_NAMES.
cdef enum:
    GRAVITY_X, GRAVITY_Y, DRAG, LEFT, RIGHT, TOP, BOTTOM
    RESTITUTION, REST_SPEED, MAX_SPEED, RANGE, INSET, RULE_COUNT

# Whole pixels, modulo 2**16: x is inside when <uint16_t>(x - left) < width.
cdef struct Box:
    uint16_t left, top, width, height

cdef struct Rules:
    int32_t values[RULE_COUNT]
    int32_t dither
    bint sideways  # whether vx changes between bounces
    Box calm  # nothing happens to a particle in here


cdef inline uint16_t pixel_of(coord place) noexcept nogil:
    if coord is float:
        return <uint16_t><int32_t>floorf(place)
    else:
        return <uint16_t>(<uint32_t>place >> 16)


cdef inline coord after_drag(coord velocity, coord drag, int32_t dither) noexcept nogil:
    if coord is float:
        # Adding and removing a speck turns a subnormal, which is slow on x86, into zero.
        return velocity - velocity * drag + <float>1e-20 - <float>1e-20
    else:
        return velocity - <int32_t>((<int64_t>velocity * drag + dither) >> 31)


cdef inline always_inline_void move(
    const coord *rule, int32_t dither, Box calm, bint sideways, Py_ssize_t count,
    unaliased xs, unaliased ys, unaliased vxs, unaliased vys, unaliased heats, unaliased coolings,
    unaliased flags,
) noexcept nogil:
    cdef coord x, y, vx, vy
    cdef coord gravity_x = rule[<int>GRAVITY_X], gravity_y = rule[<int>GRAVITY_Y]
    cdef coord drag = rule[<int>DRAG]
    cdef uint32_t heat
    cdef uint16_t column, row, warmth
    cdef Py_ssize_t i
    for i in range(count):
        vx, vy = (<coord *>vxs)[i], (<coord *>vys)[i] + gravity_y
        if sideways:
            vx, vy = after_drag(vx + gravity_x, drag, dither), after_drag(vy, drag, dither)
            (<coord *>vxs)[i] = vx
        x, y = (<coord *>xs)[i] + vx, (<coord *>ys)[i] + vy
        heat = (<uint32_t *>heats)[i] - (<uint32_t *>coolings)[i]
        (<coord *>xs)[i], (<coord *>ys)[i], (<coord *>vys)[i] = x, y, vy
        (<uint32_t *>heats)[i] = heat
        # Comparing upper halves handles twice as many particles per instruction.
        column, row, warmth = pixel_of(x) - calm.left, pixel_of(y) - calm.top, heat >> 16
        (<uint8_t *>flags)[i] = (column >= calm.width) | (row >= calm.height) | (warmth == 0)


cdef inline always_inline_void bounce(
    const coord *rule, coord *place, coord *velocity, coord low, coord high
) noexcept nogil:
    cdef bint under = place[0] < low
    if not (under | (place[0] >= high)):
        return
    cdef coord restitution = rule[<int>RESTITUTION], inside = high - rule[<int>INSET]
    cdef coord speed = max(velocity[0], -velocity[0])
    cdef float near
    cdef int64_t far
    if coord is float:
        speed *= restitution
        near = (low - place[0] if under else place[0] - high) * restitution
        place[0] = min(max(low + near if under else high - near, low), inside)
    else:
        speed = <int32_t>(<int64_t>speed * restitution >> 30)
        far = (<int64_t>low - place[0] if under else <int64_t>place[0] - high) * restitution >> 30
        place[0] = <int32_t>min(max(low + far if under else high - far, low), inside)
    speed = min(speed, rule[<int>MAX_SPEED])
    velocity[0] = speed if under else -speed


cdef inline bint resolve(const coord *rule, const Columns *pool, Py_ssize_t i) noexcept nogil:
    """Bounce or bury a flagged particle, and say whether it has just died."""
    cdef coord *x = <coord *>pool.x + i
    cdef coord *y = <coord *>pool.y + i
    cdef coord *vx = <coord *>pool.vx + i
    cdef coord *vy = <coord *>pool.vy + i
    cdef coord reach = rule[<int>RANGE]
    cdef bint landed = y[0] >= rule[<int>BOTTOM], was_alive = pool.cooling[i] != 0
    if pool.heat[i]:
        bounce(rule, x, vx, rule[<int>LEFT], rule[<int>RIGHT])
        bounce(rule, y, vy, rule[<int>TOP], rule[<int>BOTTOM])
        if not (
            (landed & (-vy[0] < rule[<int>REST_SPEED]))
            | (x[0] > reach) | (x[0] < -reach) | (y[0] > reach) | (y[0] < -reach)
        ):
            return False
    # The dead are moved like any other until the pool is compacted, so put them back each tick.
    x[0] = y[0] = vx[0] = vy[0] = 0
    pool.heat[i] = pool.cooling[i] = 0
    return was_alive


cdef inline uint64_t gather_flags(const uint8_t *flags) noexcept nogil:
    """One bit per flag, transposed: `flag_index` undoes that."""
    cdef uint64_t eight, bits = 0
    cdef int k
    for k in range(BLOCK // 8):
        memcpy(&eight, flags + 8 * k, 8)
        bits |= eight << k
    return bits


cdef inline int flag_index(uint64_t bits) noexcept nogil:
    cdef int bit = trailing_zeros(bits)
    return (bit & 7) * 8 + (bit >> 3)


cdef inline Py_ssize_t tick_range(
    const coord *rule, const Rules *rules, const Columns *pool, Py_ssize_t start, Py_ssize_t stop
) noexcept nogil:
    cdef uint8_t flags[BLOCK]
    cdef uint64_t bits
    cdef Py_ssize_t count, deaths = 0
    while start < stop:
        count = min(stop - start, <Py_ssize_t>BLOCK)
        if count < BLOCK:
            memset(flags, 0, BLOCK)
        if rules.sideways:
            move_block(rule, rules, pool, True, start, count, flags)
        else:
            move_block(rule, rules, pool, False, start, count, flags)
        bits = gather_flags(flags)
        while bits:
            deaths += resolve(rule, pool, start + flag_index(bits))
            bits &= bits - 1
        start += BLOCK
    return deaths


cdef inline always_inline_void move_block(
    const coord *rule, const Rules *rules, const Columns *pool, bint sideways,
    Py_ssize_t start, Py_ssize_t count, uint8_t *flags,
) noexcept nogil:
    move(
        rule, rules.dither, rules.calm, sideways, count,
        <coord *>pool.x + start, <coord *>pool.y + start,
        <coord *>pool.vx + start, <coord *>pool.vy + start,
        pool.heat + start, pool.cooling + start, flags,
    )
