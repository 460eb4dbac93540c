"""The asv suite. A method's name, less its prefix, is the metric's name in `fx report`."""

import os

from fx.core.team import available_threads
from fx.race import memory, peers, timing
from fx.race.workloads import FLOOR, QUICK, Workload

from .common import CASES, Suite, verified

BLOBS, PARTICLES = CASES["blobs"], CASES["particles"]
CLASSIC_PARTICLES = QUICK[1]


def pick(workloads, *words):
    return [name for name in workloads if any(name.endswith(word) for word in words)]


def real(impls):
    return [impl for impl in impls if impl != FLOOR]


def threaded(impls):
    return [impl for impl in impls if impl.startswith("cython-")]


class _Timed(Suite):
    threads = 1
    trial = None

    def setup(self, folder, workload, impl):
        # asv calls this before every sample, but each process sees only one combination.
        if self.trial is None:
            if self.threads > 1 and available_threads() == 1:
                raise NotImplementedError
            verified(folder, Workload.parse(workload), impl, self.threads)
            self.trial = timing.Trial(Workload.parse(workload), impl, self.threads)


class _Frames(_Timed):
    def time_frame(self, folder, workload, impl):
        self.elapsed += self.trial.sample()


class _Threads(_Timed):
    threads = os.cpu_count() + 1  # An upper limit, and never 1.

    def time_threaded(self, folder, workload, impl):
        self.elapsed += self.trial.sample()


class _Checked(Suite):
    def setup(self, folder, workload, impl):
        self.workload = Workload.parse(workload)
        self.check = verified(folder, self.workload, impl)


class _Quality(_Checked):
    def track_bytes(self, folder, workload, impl):
        return self.check.nbytes

    def track_error(self, folder, workload, impl):
        return self.check.error

    track_bytes.unit = "bytes"
    track_error.unit = "levels, or % of lit pixels"


class _Start(_Checked):
    def time_setup(self, folder, workload, impl):
        self.elapsed += timing.time_setup(self.workload, impl)

    def peakmem_process(self, folder, workload, impl):
        timing.Trial(self.workload, impl).sample()


class BlobFrames(_Frames):
    params = (BLOBS["workloads"], BLOBS["impls"])


class BlobThreads(_Threads):
    params = (pick(BLOBS["workloads"], "1080 n=6", "1080 n=64"), threaded(BLOBS["impls"]))


class BlobQuality(_Quality):
    params = (BLOBS["workloads"], real(BLOBS["impls"]))


class BlobStart(_Start):
    params = (
        pick(BLOBS["workloads"], "blobs 320x200 n=6", "1080 n=6"),
        real(BLOBS["impls"]),
    )


class ParticleFrames(_Frames):
    params = (PARTICLES["workloads"], PARTICLES["impls"])


class ParticleThreads(_Threads):
    params = (pick(PARTICLES["workloads"], "00000"), threaded(PARTICLES["impls"]))


class ParticleQuality(_Quality):
    params = (PARTICLES["workloads"], PARTICLES["impls"])


class ParticleStart(_Start):
    params = (pick(PARTICLES["workloads"], "n=1000", "n=100000"), PARTICLES["impls"])


class ParticlePhases(_Timed):
    params = ParticleStart.params

    def time_step(self, folder, workload, impl):
        self.elapsed += self.trial.sample("step")

    def time_draw(self, folder, workload, impl):
        self.elapsed += self.trial.sample("draw")


class _ByImplementation(Suite):
    def setup(self, folder, case, impl):
        verified(folder, CLASSIC_PARTICLES, impl)


class Emit(_ByImplementation):
    params = ([10, 100_000], PARTICLES["impls"])
    param_names = ("count", "impl")

    def time_emit(self, folder, count, impl):
        self.elapsed += timing.time_emit(count, impl)


class Pools(_ByImplementation):
    params = (CASES["stages"], PARTICLES["impls"])
    param_names = ("stage", "impl")
    unit = "bytes"

    def track_pool(self, folder, stage, impl):
        return memory.explosion_bytes(impl)[stage]


class Explosion(_ByImplementation):
    params = (CASES["moments"], ["cython-fixed-static", "cython-fixed-dynamic"])
    param_names = ("seconds", "impl")
    unit = "bytes"

    def track_explosion(self, folder, seconds, impl):
        return memory.explosion_bytes(impl)[seconds]


class Compile(Suite):
    params = (["first use"], list(peers.ENTRY_POINTS))
    unit = "seconds"

    def track_compile(self, folder, workload, impl):
        return peers.time_compile(impl)
