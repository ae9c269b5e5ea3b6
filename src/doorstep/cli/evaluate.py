import json
from pathlib import Path
from typing import Annotated

import typer

from doorstep.cli.common import complain

_SPLITS = ("check", "test")


def evaluate(
    manifest: Annotated[Path, typer.Argument(help="A CSV of labelled videos, or of sequences for a spot model.")],
    split: Annotated[str | None, typer.Option(help="The rows to score.  [default: check, else test, else all]")] = None,
    model: Annotated[
        str | None, typer.Option(metavar="ball|street|aerial|FILE", help="[default: the delivery model]")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
    plot: Annotated[
        Path | None,
        typer.Option(metavar="FILE", dir_okay=False, help="Save precision-recall curves as PNG, SVG or PDF."),
    ] = None,
    within: Annotated[
        float | None, typer.Option(metavar="PX", min=0.1, help="Spot models: match centres within this distance.")
    ] = None,
    baselines: Annotated[
        bool, typer.Option("--baselines", help="Spot models: also score background subtraction and guessing.")
    ] = False,
    variants: Annotated[
        bool, typer.Option("--variants", help="Spot models: also score the videos at other frame rates and sizes.")
    ] = False,
    skip: Annotated[bool, typer.Option(help="Spot models: leave out the parts where nothing changes.")] = True,
) -> None:
    """Score a model on labelled videos."""
    from doorstep.models.archive import BaseCard, read_model
    from doorstep.tiny.model import model_path

    if plot:
        import matplotlib  # noqa: F401  (if it is missing, say so before the long work)

        if plot.suffix.lower() not in (".png", ".svg", ".pdf"):
            raise typer.BadParameter("must end in .png, .svg or .pdf", param_hint="--plot")
    path = None if model is None else model_path(model)
    if path and read_model(path, BaseCard)[0].task == "spot":
        _evaluate_spotting(manifest, split, path, as_json, plot, within, baselines, variants, skip)
    elif within or baselines or variants or not skip:
        raise typer.BadParameter("--within, --baselines, --variants and --no-skip need a spot model")
    else:
        _evaluate_scanning(manifest, split, path, as_json, plot)


def _evaluate_scanning(manifest: Path, split: str | None, model: Path | None, as_json: bool, plot: Path | None) -> None:
    from rich.console import Console

    from doorstep.datasets.manifest import read_manifest
    from doorstep.evaluation.display import score_tables
    from doorstep.evaluation.scanning import scan_all
    from doorstep.evaluation.scores import curves, score

    present = {row.split for row in read_manifest(manifest)}
    split = split or next((name for name in _SPLITS if name in present), None)
    videos, failures = scan_all(read_manifest(manifest, split), model)
    for failure in failures:
        complain(failure)
    if videos:
        title = f"{len(videos)} videos" + (f" of split '{split}'" if split else "")
        if as_json:
            print(json.dumps({"split": split, "unreadable": len(failures), **score(videos)}, indent=2))
        else:
            print(title)
            Console(highlight=False).print(*score_tables(score(videos)), sep="\n")
        if plot:
            from doorstep.evaluation.plots import plot_precision_recall

            plot_precision_recall(curves(videos), title, plot)
    raise typer.Exit(1 if failures else 0)


def _evaluate_spotting(
    manifest: Path,
    split: str | None,
    path: Path,
    as_json: bool,
    plot: Path | None,
    within_px: float | None,
    baselines: bool,
    variants: bool,
    skip: bool,
) -> None:
    from rich.console import Console

    from doorstep.datasets.sequences import in_split, read_clips
    from doorstep.evaluation.spot_display import plot_curves, scene_table
    from doorstep.evaluation.spot_variants import VARIANTS
    from doorstep.evaluation.spotting import Trial, by_scene, scene_figures
    from doorstep.evaluation.subtraction import fit_subtraction
    from doorstep.tiny.model import SpotModel

    model = SpotModel.load(path, skip)
    if within_px:
        model = model.but(scoring=model.card.scoring.model_copy(update={"within_px": within_px}))
    clips = read_clips(manifest, model.card.scenario)
    split = split or next((name for name in _SPLITS if name in {clip.split for clip in clips}), None)
    scored = in_split(manifest, clips, split)
    trials = [Trial.of(model, clip) for clip in scored]
    scenes = by_scene(trials, model.card)
    tables = {model.card.name: scene_figures(scenes, model.card.threshold)}
    if variants:
        for name, variant in VARIANTS.items():
            tables[name] = scene_figures(variant.scenes(model, trials), model.card.threshold)
    if baselines:
        plain = fit_subtraction(model, in_split(manifest, clips, "train"))
        outcomes = by_scene([Trial.of(plain, clip) for clip in scored], plain.card)
        tables["median subtraction"] = scene_figures(outcomes, plain.card.threshold)
        tables["random guessing"] = scene_figures(by_scene(trials, model.card, guess=True), model.card.threshold)
    if as_json:
        print(json.dumps({"split": split, "threshold": model.card.threshold, "methods": tables}, indent=2))
    else:
        Console(highlight=False).print(*(scene_table(*each) for each in tables.items()), sep="\n")
    if plot:
        plot_curves(scenes, plot)
