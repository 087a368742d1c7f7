import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from scube_study.design import PRACTICE, lags_of, repeats_of, write_sequences


def test_lags_and_repeats_of_a_known_sequence():
    lags = lags_of(np.array([[4, 7, 7, 2, 4]]))
    assert lags.tolist() == [[4, 1, 0, 0, 0]]
    assert repeats_of(lags).tolist() == [[False, False, True, False, True]]


def test_a_full_game_has_the_published_shape():
    sequences = write_sequences(np.ones(156, bool), False, np.random.default_rng(0))
    lags = lags_of(sequences[:, len(PRACTICE) :])
    assert lags.shape[1] == 215
    assert ((lags >= 35).sum(axis=1) == 60).all()
    assert (((lags >= 1) & (lags <= 4)).sum(axis=1) == 19).all()
    assert not (sequences % 2).any()


@settings(max_examples=5)
@given(st.integers(60, 200), st.integers(12, 200))
def test_sequences_are_counterbalanced(photos, tested):
    tested = np.arange(photos) < tested
    sequences = write_sequences(tested, True, np.random.default_rng(photos))
    practice, game = np.hsplit(sequences, [len(PRACTICE)])
    lags = lags_of(game)
    assert not np.isin(game // 2, practice // 2).any()
    assert np.isin(lags, [*range(5), *range(35, 141)]).all()
    assert (sequences[::2] == sequences[1::2] ^ 1).all(), "twins see opposite versions"
    for row, lag, repeat in zip(game, lags, repeats_of(lags), strict=True):
        assert len(set(row)) == len(set(row // 2)), "nobody sees both versions"
        for kind in (lag >= 35, (lag > 0) & (lag < 35), (lag == 0) & ~repeat):
            assert abs((row[kind] % 2).sum() - kind.sum() / 2) <= 0.5
    targets, uses = np.unique(game[lags >= 35], return_counts=True)
    assert set(targets // 2) == set(np.flatnonzero(tested)) - set(practice[0] // 2)
    assert len(set(uses)) == 1
