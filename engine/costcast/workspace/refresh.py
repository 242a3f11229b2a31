"""Refresh: fit what has changed, and publish an edition."""

import getpass
import json
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import costcast
from costcast.errors import CostcastError, InputError, about, quoted
from costcast.home import home
from costcast.names import suggestion
from costcast.settings import PanelSettings, Settings
from costcast.workspace.datasets import IndexData, dataset_names, load_dataset
from costcast.workspace.editions import (
    Edition,
    Fitted,
    Manifest,
    edition_ids,
    newest_edition,
    store_panel,
)
from costcast.workspace.files import checksum
from costcast.workspace.folder import Workspace
from costcast.workspace.parts import verified_part

# Called with a data set's name, the steps done and the steps in all.
Progress = Callable[[str, int, int], None]
_CACHE_BYTES = "500M"


class Refreshed(NamedTuple):
    edition: Edition
    is_new: bool
    refitted: list[str]


def refresh(workspace: Workspace, progress: Progress = lambda *_: None) -> Refreshed:
    """Publishing is the last step and a single rename, so a failure leaves the last edition."""
    settings, names = workspace.settings(), dataset_names(workspace)
    _check_names(settings, names)
    last, datasets, refitted = None, {}, []
    with suppress(CostcastError):
        last = newest_edition(workspace)
    for name in names:
        data, options = load_dataset(workspace, name), settings.indices.get(name, PanelSettings())
        inputs = checksum(json.dumps([data.model_dump(), options.model_dump(), _code()]).encode())
        fitted = last.manifest.datasets.get(name) if last else None
        if not (fitted and fitted.inputs == inputs and _is_whole(workspace, fitted)):
            with about(f"The data set {name}"):
                fitted = _fit(workspace, inputs, data, options, partial(progress, name))
            refitted.append(name)
        datasets[name] = fitted
    if last and (last.manifest.settings, last.manifest.datasets) == (settings, datasets):
        return Refreshed(last, False, refitted)
    numbers = [int(each[1:].partition("-")[0]) for each in edition_ids(workspace)]
    manifest = Manifest(
        number=max(numbers, default=0) + 1,
        published=datetime.now(UTC).replace(microsecond=0),
        publisher=getpass.getuser(),
        release=costcast.__version__,
        settings=settings,
        datasets=datasets,
    )
    edition = Edition.draft(workspace, manifest)
    _ = edition.catalogue  # Reads every part back, and checks the baskets and views.
    edition.publish()
    return Refreshed(edition, True, refitted)


def _check_names(settings: Settings, names: list[str]) -> None:
    if not names:
        raise InputError("The workspace has no data to fit. Start with `costcast import indices`.")
    for name in settings.indices.keys() - names:
        raise InputError(
            f"costcast.toml has settings for the data set {quoted(name)}, which is not in the "
            f"workspace.{suggestion(name, names)} Mend the name, or remove the section."
        )


def _is_whole(workspace: Workspace, fitted: Fitted) -> bool:
    with suppress(CostcastError):
        parts = (fitted.data, fitted.model, fitted.report)
        return all(verified_part(workspace.editions, digest) for digest in parts)
    return False


@cache
def _code() -> str:
    """A checksum of the fitting code, so that a fit is reused only where it would be repeated."""
    files = sorted((Path(costcast.__file__).parent / "indices").rglob("*.py"), key=Path.as_posix)
    return checksum("".join(file.read_text("utf-8") for file in files).encode())


def _fit(
    workspace: Workspace,
    inputs: str,
    data: IndexData,
    options: PanelSettings,
    progress: Callable[[int, int], None],
) -> Fitted:
    # Imported here, so that a Refresh with nothing to fit takes no time to load them.
    import joblib
    import pandas as pd

    prices, macro = (
        pd.DataFrame(
            [(name, *item) for name, values in series.items() for item in values.items()],
            columns=["series", "period", "value"],
        )
        for series in (data.prices, data.macro)
    )
    # The cache holds pickles, so it stays in the user's own folder and out of the workspace.
    cache_folder = home() / "cache"
    with joblib.parallel_config(n_jobs=-1):
        model = costcast.fit_indices(
            prices,
            macro if data.macro else None,
            progress=progress,
            memory=joblib.Memory(cache_folder / _code()[:12], verbose=0),
            **options.model_dump(),
        )
    joblib.Memory(cache_folder, verbose=0).reduce_size(_CACHE_BYTES)
    return store_panel(workspace, inputs, data, model.outlook, model.report)
