"""Figures as people read them, the same in the terminal, the report and the viewer."""


def rounded(value: float) -> str:
    """Three significant digits, and never an exponent."""
    return (
        f"{value:,.0f}" if value >= 99.95 else f"{value:.1f}" if value >= 9.995 else f"{value:.2f}"
    )


def duration(seconds: float) -> str:
    return _scaled(seconds, {"s": 1, "ms": 1e-3, "µs": 1e-6, "ns": 1e-9})


def memory(size: float) -> str:
    return f"{size:.0f} B" if size < 999.5 else _scaled(size, {"GB": 1e9, "MB": 1e6, "KB": 1e3})


def times(ratio: float) -> str:
    return f"{rounded(ratio)}x" if ratio >= 0.095 else f"1/{rounded(1 / ratio)}"


def change(speed_up: float) -> str:
    """Always a ratio of at least 1, with its direction in a word."""
    return f"{times(speed_up)} faster" if speed_up >= 1 else f"{times(1 / speed_up)} slower"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + "s" * (count != 1)


def _scaled(value: float, sizes: dict[str, float]) -> str:
    """In the first unit of which there is at least one, once rounded."""
    unit = next((unit for unit, size in sizes.items() if value >= 0.9995 * size), [*sizes][-1])
    return f"{rounded(value / sizes[unit])} {unit}"
