"""What holds of every kind of journal, under seeded runs of colleagues' changes."""

import shutil
from contextlib import suppress
from random import Random

import pytest

from costcast import InputError
from costcast.imports.undo import remove, undo
from journal_inputs import KINDS, file_of


def change(team, kind, random):
    """An import, a replacement, an undo or a removal, as a function that stores it."""
    journal, choice = team.journal(kind), random.random()
    if journal.in_force and choice < 0.25:
        position = random.randint(1, len(journal.entries))
        return lambda: undo(journal, position, accept=True)
    if journal.in_force and choice < 0.35:
        return lambda: remove(journal)
    file = file_of(kind, random.randrange(6), random.randint(2, 5), random.choice([1, 1.01, 1.02]))
    return team.preview(kind, file, accept=True, replace=choice > 0.85).save


def work(team, kind, random):
    """In each round, one or two colleagues act, and neither sees what the other stores."""
    for _ in range(4):
        for store in [change(team, kind, random) for _ in range(random.randint(1, 2))]:
            with suppress(InputError):  # An entry that is out of force cannot be undone.
                store()


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", KINDS)
def test_any_order_of_arrival_gives_the_same_data_set(team, kind, seed):
    work(team, kind, random := Random(f"{kind} {seed}"))
    whole, folder = team.journal(kind), team.workspace.folder / "data" / kind / "set"
    files = {path: path.read_bytes() for path in sorted(folder.iterdir())}
    assert len(files) > 2
    for _ in range(3):
        shutil.rmtree(folder)
        folder.mkdir()
        arrived = set()
        for path in random.sample(list(files), len(files)):
            path.write_bytes(files[path][: random.randrange(len(files[path]))])
            assert team.journal(kind).entries[path.stem] is None
            path.write_bytes(files[path])
            arrived.add(path.stem)
            journal = team.journal(kind)
            # What an entry's author saw is waited for, unless it is out of force.
            seen = {each for own in arrived for each in whole.entries[own].after}
            assert set(journal.missing) == seen - arrived - journal.cancelled.keys()
        assert (list(journal.entries), journal.data()) == (list(whole.entries), whole.data())


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", KINDS)
def test_an_undo_restores_the_data_set_and_its_own_undo_restores_the_change(team, kind, seed):
    random = Random(f"{seed} {kind}")
    for _ in range(5):
        before = team.journal(kind)
        with suppress(InputError):
            change(team, kind, random)()
        after = team.journal(kind)
        if (count := len(after.entries)) > len(before.entries):
            undo(after, count, accept=True)
            assert team.journal(kind).data() == before.data()
            undo(team.journal(kind), count + 1, accept=True)
            assert team.journal(kind).data() == after.data()
    assert count >= 6
