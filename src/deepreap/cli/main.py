"""The `deepreap` command. Each subcommand imports only what it needs, so that it starts quickly."""

import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from deepreap import __version__
from deepreap.cli.options import checked_settings, given_settings, with_reading_options
from deepreap.errors import UserError
from deepreap.settings import DEFAULT_CACHE
from deepreap.settings.profiles import with_packaged_profile

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    no_args_is_help=True,
)

Model = Annotated[Path, typer.Argument(help="A saved model, such as results/images/model.")]
Out = Annotated[Path, typer.Option(help="The folder for the results.")]
Images = Annotated[Path, typer.Argument(help="A folder or a zip.")]
Labels = Annotated[Path, typer.Argument(help="Their label sheet, or the word `folders`.")]
Renames = Annotated[
    list[str] | None,
    typer.Option("--map", help="'MODEL LABEL=SHEET LABEL', once for each that differs."),
]
CacheDir = Annotated[
    Path | None, typer.Option(help=f"Where weights and features are kept. Default: {DEFAULT_CACHE}")
]
WeightsDir = Annotated[
    Path | None, typer.Option(help="Pretrained weights, instead of Hugging Face's.")
]


class Preset(StrEnum):
    best = "best"
    demo = "demo"
    fast = "fast"
    paper = "paper"


def workflow_folder() -> Path:
    """A wheel carries its own copy of the workflow; a clone is one."""
    library = Path(__file__).parents[1]
    return library / "workflow" if (library / "workflow").is_dir() else library.parents[1]


def _show_version(is_asked: bool) -> None:
    if is_asked:
        print(f"deepreap {__version__}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Deep-ReAP: a research tool, not a medical device."""


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def run(
    context: typer.Context,
    preset: Annotated[Preset | None, typer.Option(help="A packaged config.")] = None,
) -> None:
    """Run the workflow in the current folder. All other arguments go to Snakemake."""
    root = workflow_folder()
    arguments = with_packaged_profile(context.args, root)
    arguments = [
        part
        for each in arguments
        for part in (each.split("=", 1) if each.startswith("--configfile") else [each])
    ]
    if preset:
        # Snakemake keeps only the last --configfile, so the preset goes first in that one.
        flags = [n for n, each in enumerate(arguments) if each in ("--configfile", "--configfiles")]
        if not flags:
            arguments.append("--configfile")
        arguments.insert(
            flags[-1] + 1 if flags else len(arguments), str(root / f"config/{preset}.yaml")
        )
    os.execv(
        sys.executable,
        [sys.executable, "-m", "snakemake", "--snakefile", str(root / "Snakefile"), *arguments],
    )


@app.command()
def predict(
    model: Model,
    images: Annotated[
        Path, typer.Argument(help="An image, a folder or a zip; a table for a table's model.")
    ],
    out: Out,
    explain: Annotated[bool, typer.Option("--explain", help="Also draw heat maps.")] = False,
    patient_pattern: Annotated[
        str | None,
        typer.Option(help="Patients from file names: this regular expression's first group."),
    ] = None,
    cache_dir: CacheDir = None,
    weights_dir: WeightsDir = None,
) -> None:
    """Score images, or a table's rows, with a saved model."""
    from deepreap.cli.predict import write_predictions

    write_predictions(
        model,
        images,
        out,
        explain,
        **given_settings(
            patient_pattern=patient_pattern, cache_dir=cache_dir, weights_dir=weights_dir
        ),
    )
    print(out / "predictions.csv")


@app.command()
@with_reading_options
def init(
    images: Annotated[str, typer.Argument(help="A folder or a zip.")],
    sheets: Annotated[
        list[str] | None, typer.Argument(help="Their label sheets, or the word `folders`.")
    ] = None,
    out: Annotated[Path, typer.Option(help="The file to write.")] = Path("study.yaml"),
    cache_dir: CacheDir = None,
    **options: Any,
) -> None:
    """Write a commented study.yaml that states how the data are read."""
    from deepreap.cli.init import write_study

    given = given_settings(cache_dir=cache_dir and str(cache_dir), **options) | {"images": images}
    write_study(
        given | ({"labels": sheets if len(sheets) > 1 else sheets[0]} if sheets else {}), out
    )


@app.command()
@with_reading_options
def evaluate(
    model: Model,
    images: Images,
    labels: Labels,
    out: Out,
    rename: Renames = None,
    cache_dir: CacheDir = None,
    weights_dir: WeightsDir = None,
    **options: Any,
) -> None:
    """Score a saved model, with its thresholds fixed, on another labelled set."""
    from deepreap.cli.evaluate import write_evaluation

    given = given_settings(
        images=images, labels=labels, cache_dir=cache_dir, weights_dir=weights_dir, **options
    )
    write_evaluation(model, checked_settings(given), rename or [], out)


@app.command()
@with_reading_options
def adapt(
    model: Model,
    images: Images,
    labels: Labels,
    out: Annotated[Path, typer.Option(help="The folder for the new model.")],
    rename: Renames = None,
    cache_dir: CacheDir = None,
    weights_dir: WeightsDir = None,
    **options: Any,
) -> None:
    """Make a model for another clinic from a few of its labels, and say whether that helped."""
    from deepreap.cli.adapt import write_adapted

    given = given_settings(
        images=images, labels=labels, cache_dir=cache_dir, weights_dir=weights_dir, **options
    )
    write_adapted(model, checked_settings(given), rename or [], out)


@app.command()
@with_reading_options
def compare(
    first: Model,
    second: Model,
    images: Images,
    labels: Labels,
    out: Out,
    rename: Renames = None,
    cache_dir: CacheDir = None,
    weights_dir: WeightsDir = None,
    **options: Any,
) -> None:
    """Give the paired differences between two models on one labelled set."""
    from deepreap.cli.compare import write_comparison

    given = given_settings(
        images=images, labels=labels, cache_dir=cache_dir, weights_dir=weights_dir, **options
    )
    write_comparison(first, second, checked_settings(given), rename or [], out)


@app.command()
def grade(
    configfile: Annotated[str, typer.Option(help="The study's settings.")] = "study.yaml",
    grader: Annotated[str | None, typer.Option(help="Your name, kept with each answer.")] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0: any free one.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
    export: Annotated[
        Path | None, typer.Option(help="Write all gradings to this CSV or xlsx file, and stop.")
    ] = None,
    cache_dir: CacheDir = None,
) -> None:
    """Serve the grading page on this computer, and print its address."""
    from deepreap.cli.grade import run_grading

    settings = checked_settings(given_settings(configfile, cache_dir=cache_dir))
    run_grading(settings, Path(configfile), grader, port, browser, export)


def main() -> None:
    try:
        app()
    except (UserError, OSError) as error:
        sys.exit(f"Error: {error}")
