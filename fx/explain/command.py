"""`fx explain`."""

import click

from fx import plugins, terminal
from fx.options import count_option, plugin_option, size_option
from fx.scenery import SCENES


@click.command()
@click.argument("kernel", metavar="IMPL|FILE.pyx")
@click.option(
    "--scene",
    type=click.Choice(list(SCENES)),
    metavar="NAME",
    help="Default: the first that the kernel can run.",
)
@size_option
@count_option
@plugin_option
def explain(
    kernel: str,
    scene: str | None,
    size: tuple[int, int] | None,
    count: int | None,
    plugged_in: list[str],
) -> None:
    """Say why a Cython kernel is as fast as it is.

    Shows the lines in its loops that call Python, which loops were vectorised and why the others
    were not, its distance from the floor, and what each directive and flag is worth to it.
    """
    from fx.explain import measuring, subjects, text

    # Each part is shown as soon as it is known. The first needs a file only to compile.
    file = subjects.file_named(kernel)
    names = subjects.built_from(file) if file else [kernel]
    if file and not names:
        with terminal.progress() as progress:
            progress(f"compiling {file.name}", 0, 1)
            found = subjects.findings_in_file(file)
        text.show_findings(file.name, subjects.compiler(rebuilt=True), found)
        subject = subjects.choose(plugins.load(file), scene, size, count)
    else:
        subject = subjects.choose(names, scene, size, count)
        with terminal.progress() as progress:
            progress("reading the compiler's remarks", 0, 1)
            found, compiler = subject.findings()
        text.show_findings(subject.record.name, compiler, found)

    with terminal.progress() as progress:
        distance = measuring.distance(subject, progress)
    text.show_distance(subject, distance)
    if subject.module:
        with terminal.progress() as progress:
            workload, worth = measuring.settings(subject, distance, progress)
        text.show_settings(subject, workload, worth)
    else:
        text.show_no_settings()
