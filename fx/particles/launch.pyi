import numpy as np

from fx.particles.pool import Pool

def launch(
    pool: Pool,
    kernel: object,
    generator: np.random.Generator,
    count: int,
    position: tuple[float, float],
    area: tuple[float, float, float, float, float],
    speed: tuple[float, float],
    angle: tuple[float, float],
    life: tuple[float, float],
) -> int: ...
