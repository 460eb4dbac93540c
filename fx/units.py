"""Figures as people read them, the same in the terminal, the report and the viewer."""


def rounded(value: float) -> str:
    """Three significant digits, and never an exponent."""
    return (
        f"{value:,.0f}" if value >= 99.95 else f"{value:.1f}" if value >= 9.995 else f"{value:.2f}"
    )


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{rounded(seconds * scale)} {unit}"


def memory(size: float) -> str:
    if size < 1e3:
        return f"{size:.0f} B"
    return f"{rounded(size / 1e3)} KB" if size < 1e6 else f"{rounded(size / 1e6)} MB"


def times(ratio: float) -> str:
    return f"{rounded(ratio)}x" if ratio >= 0.095 else f"1/{rounded(1 / ratio)}"
