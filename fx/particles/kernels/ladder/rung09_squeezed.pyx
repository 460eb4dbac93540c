"""The dead are squeezed out, so that a frame visits few dead slots."""

from fx.particles.kernels.words import WordKernel

from libc.math cimport floor
from libc.stdint cimport uint32_t

from fx.particles.physics cimport INDEX_SHIFT


cdef struct Particle:
    float x, y, vx, vy
    uint32_t heat, cooling  # Heat reaches 0 as life ends. A cooling of 0 flags a dead slot.

cdef struct Rules:
    float left, right, top, bottom, slack, inset, restitution, rest_speed, max_speed, range


class Squeezed(WordKernel):
    rung = "cython-squeezed"  # Its pool calls `compact` once an eighth of the used slots are dead.

    def tick(self, forces):
        cdef float[::1] xs = self.pool.x, ys = self.pool.y, vxs = self.pool.vx, vys = self.pool.vy
        cdef uint32_t[::1] heats = self.pool.heat, coolings = self.pool.cooling
        cdef Rules rules = vars(self.physics)
        cdef float gravity_x = forces[0], gravity_y = forces[1]
        cdef Py_ssize_t i, deaths = 0
        for i in range(self.pool.used):
            if coolings[i]:
                p = Particle(xs[i], ys[i], vxs[i], vys[i], heats[i], coolings[i])
                p = moved(p, gravity_x, gravity_y, rules)
                xs[i], ys[i], vxs[i], vys[i] = p.x, p.y, p.vx, p.vy
                heats[i], coolings[i] = p.heat, p.cooling
                deaths += not p.cooling
        return deaths

    def compact(self):
        cdef float[::1] xs = self.pool.x, ys = self.pool.y, vxs = self.pool.vx, vys = self.pool.vy
        cdef uint32_t[::1] heats = self.pool.heat, coolings = self.pool.cooling
        cdef Py_ssize_t i, kept = 0
        for i in range(self.pool.used):
            if coolings[i]:
                xs[kept], ys[kept], vxs[kept], vys[kept] = xs[i], ys[i], vxs[i], vys[i]
                heats[kept], coolings[kept] = heats[i], coolings[i]
                kept += 1
        return kept

    def plot(self, uint32_t[:, :] pixels, const uint32_t[::1] colors, int left, int top):
        cdef float[::1] xs = self.pool.x, ys = self.pool.y
        cdef uint32_t[::1] heats = self.pool.heat
        cdef Py_ssize_t x, y, i
        for i in range(self.pool.used):
            if heats[i]:
                x, y = <int>floor(xs[i]) - left, <int>floor(ys[i]) - top
                if 0 <= x < pixels.shape[1] and 0 <= y < pixels.shape[0]:
                    pixels[y, x] = colors[heats[i] >> INDEX_SHIFT]


cdef inline Particle moved(Particle p, float gravity_x, float gravity_y, Rules rules) noexcept:
    cdef float x = p.x, y = p.y
    p.vx, p.vy = p.vx + gravity_x, p.vy + gravity_y
    p.x, p.y, p.heat = x + p.vx, y + p.vy, p.heat - p.cooling
    cdef bint landed = p.y >= rules.bottom
    if landed or p.y < rules.top or not rules.left <= p.x < rules.right:
        if max(rules.left - x, x - rules.right, rules.top - y, y - rules.bottom) <= rules.slack:
            p.x, p.vx = bounce(p.x, p.vx, rules.left, rules.right, rules)
            p.y, p.vy = bounce(p.y, p.vy, rules.top, rules.bottom, rules)
            p.heat = 0 if landed and -p.vy < rules.rest_speed else p.heat
    if p.heat == 0 or abs(p.x) > rules.range or abs(p.y) > rules.range:
        p.heat = p.cooling = 0
    return p


cdef inline (float, float) bounce(float at, float v, float low, float high, Rules rules) noexcept:
    if low <= at < high:
        return at, v
    cdef float wall = low if at < low else high, away = 1 if at < low else -1
    at = min(max(wall + away * abs(at - wall) * rules.restitution, low), high - rules.inset)
    return at, away * min(abs(v) * rules.restitution, rules.max_speed)
