# One tick in Cython. A vector loop moves the particles and marks the few that met a wall or the
# end of their life, and only those take the branching path. The same loop can work out where each
# one is to be drawn, while it has them in registers.

from libc.math cimport floorf
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from fx.core.compiler cimport always_inline_void, trailing_zeros, unaliased
from fx.particles.pool cimport Columns

# int32_t is 16.16 fixed point.
ctypedef fused coord:
    int32_t
    float

cdef enum:
    BLOCK = 64  # one bit of a word each
    EVENT_ROW = 0xFFFF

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
    uint16_t one  # as a constant, the compiler would widen the comparisons with it
    Box calm  # nothing happens to a particle in here

# A particle's spot is its row in the box times `pitch`, plus its column. One that is not to be
# drawn gets the row after the last, and one that needs `resolve` gets EVENT_ROW.
cdef struct View:
    Box box
    uint16_t pitch

# What `move` writes for each particle.
cdef enum Marks:
    FLAGS  # a byte, 1 if it needs `resolve`
    SPOTS
    CALM_SPOTS  # quicker, if the view is the calm box: any row past the last means `resolve`


cdef inline uint16_t pixel_of(coord place) noexcept nogil:
    cdef uint32_t bits
    if coord is float:
        # Leaves the integer in the low bits. Unlike a cast, it is defined for the drifting dead.
        place = floorf(place) + <float>12582912
        memcpy(&bits, &place, 4)
        return <uint16_t>bits
    else:
        return <uint16_t>(<uint32_t>place >> 16)


cdef inline uint32_t spot_of(
    View view, uint16_t x, uint16_t y, bint gone, bint event
) noexcept nogil:
    cdef uint16_t column = x - view.box.left, row = y - view.box.top, event_row = EVENT_ROW
    row = view.box.height if (column >= view.box.width) | gone else min(row, view.box.height)
    row = event_row if event else row
    return <uint32_t>row * view.pitch + column


cdef inline coord after_drag(coord velocity, coord drag, int32_t dither) noexcept nogil:
    if coord is float:
        # Adding and removing a speck turns a subnormal, which is slow on x86, into zero.
        return velocity - velocity * drag + <float>1e-20 - <float>1e-20
    else:
        return velocity - <int32_t>((<int64_t>velocity * drag + dither) >> 31)


cdef inline always_inline_void move_columns(
    const coord *rule, const Rules *rules, bint sideways, Marks kind, View view,
    Py_ssize_t count, unaliased xs, unaliased ys, unaliased vxs, unaliased vys, unaliased heats,
    unaliased coolings, unaliased marks,
) noexcept nogil:
    cdef coord x, y, vx, vy
    cdef coord gravity_x = rule[<int>GRAVITY_X], gravity_y = rule[<int>GRAVITY_Y]
    cdef coord drag = rule[<int>DRAG]
    cdef uint32_t heat, cooling
    cdef int32_t dither = rules.dither
    cdef Box calm = rules.calm
    cdef uint16_t column, row, warmth, one = rules.one, event_row = EVENT_ROW
    cdef bint cold, event
    cdef Py_ssize_t i
    for i in range(count):
        vx, vy = (<coord *>vxs)[i], (<coord *>vys)[i] + gravity_y
        if sideways:
            vx, vy = after_drag(vx + gravity_x, drag, dither), after_drag(vy, drag, dither)
            (<coord *>vxs)[i] = vx
        x, y = (<coord *>xs)[i] + vx, (<coord *>ys)[i] + vy
        cooling = (<uint32_t *>coolings)[i]
        heat = (<uint32_t *>heats)[i] - cooling
        (<coord *>xs)[i], (<coord *>ys)[i], (<coord *>vys)[i] = x, y, vy
        (<uint32_t *>heats)[i] = heat
        # Comparing upper halves handles twice as many particles per instruction.
        column, row, warmth = pixel_of(x) - calm.left, pixel_of(y) - calm.top, heat >> 16
        cold = warmth < one
        event = cold | (column >= calm.width)
        if kind == CALM_SPOTS:
            row = event_row if event else row
            (<uint32_t *>marks)[i] = <uint32_t>row * view.pitch + column
            continue
        # Cooling is odd in the living.
        event = (event | (row >= calm.height)) & (<uint16_t>cooling & one != 0)
        if kind == FLAGS:
            (<uint8_t *>marks)[i] = event
        else:
            (<uint32_t *>marks)[i] = spot_of(view, pixel_of(x), pixel_of(y), cold, event)


cdef inline always_inline_void move(
    const coord *rule, const Rules *rules, const Columns *pool, Py_ssize_t start, Py_ssize_t count,
    Marks kind, View view, void *marks,
) noexcept nogil:
    cdef coord *x = <coord *>pool.x + start
    cdef coord *y = <coord *>pool.y + start
    cdef coord *vx = <coord *>pool.vx + start
    cdef coord *vy = <coord *>pool.vy + start
    if rules.sideways:
        move_columns(
            rule, rules, True, kind, view, count, x, y, vx, vy,
            pool.heat + start, pool.cooling + start, marks,
        )
    else:
        move_columns(
            rule, rules, False, kind, view, count, x, y, vx, vy,
            pool.heat + start, pool.cooling + start, marks,
        )


cdef inline always_inline_void locate(
    View view, Py_ssize_t count, const coord *xs, const coord *ys, const uint32_t *heats,
    unaliased spots,
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        (<uint32_t *>spots)[i] = spot_of(view, pixel_of(xs[i]), pixel_of(ys[i]), heats[i] == 0, 0)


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
    """Bounce or bury a flagged particle, and say whether it died."""
    cdef coord *x = <coord *>pool.x + i
    cdef coord *y = <coord *>pool.y + i
    cdef coord *vy = <coord *>pool.vy + i
    cdef coord reach = rule[<int>RANGE]
    cdef bint landed = y[0] >= rule[<int>BOTTOM]
    bounce(rule, x, <coord *>pool.vx + i, rule[<int>LEFT], rule[<int>RIGHT])
    bounce(rule, y, vy, rule[<int>TOP], rule[<int>BOTTOM])
    cdef bint dead = (
        (pool.heat[i] == 0) | (landed & (-vy[0] < rule[<int>REST_SPEED]))
        | (x[0] > reach) | (x[0] < -reach) | (y[0] > reach) | (y[0] < -reach)
    )
    if dead:
        pool.heat[i] = pool.cooling[i] = 0
    return dead


cdef inline Py_ssize_t tick_range(
    const coord *rule, const Rules *rules, const Columns *pool, Py_ssize_t start, Py_ssize_t stop
) noexcept nogil:
    """Run a tick without drawing, and count the deaths."""
    cdef uint8_t flags[BLOCK]
    cdef View no_view = View(Box(0, 0, 0, 0), 0)
    cdef uint64_t eight, events
    cdef Py_ssize_t k, bit, deaths = 0
    while start < stop:
        if stop - start >= BLOCK:
            move(rule, rules, pool, start, BLOCK, FLAGS, no_view, flags)
        else:
            memset(flags, 0, BLOCK)
            move(rule, rules, pool, start, stop - start, FLAGS, no_view, flags)
        events = 0
        for k in range(BLOCK // 8):
            memcpy(&eight, flags + 8 * k, 8)
            events |= eight << k
        while events:
            bit = trailing_zeros(events)
            deaths += resolve(rule, pool, start + (bit & 7) * 8 + (bit >> 3))
            events &= events - 1
        start += BLOCK
    return deaths
