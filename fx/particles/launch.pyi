import numpy as np

from fx.particles.pool import Pool

def launch(
    pool: Pool,
    kernel: object,
    generator: np.random.Generator,
    count: int,
    position: tuple[float, float],
    area: tuple[float, float, float, float, float],
    speeds: tuple[float, float],
    angles: tuple[float, float],
    lives: tuple[float, float],
) -> int: ...
