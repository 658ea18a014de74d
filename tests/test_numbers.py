"""NumPy's scalars, and counts written as 1e6, mean what Python's numbers do."""

import inspect

import numpy as np
import pytest
from scipy import stats

from pacmarl import bounds, shaping, studies, tabular, tasks

FORMULAS = [getattr(m, name) for m in (bounds, bounds.printed) for name in m.__all__]
FORMULAS = [f for f in FORMULAS if inspect.isfunction(f) and f is not bounds.union_bound]


def answer(formula, whole, real):
    agent = bounds.Agent(whole(200), real(2.5), whole(200), real(0.9))
    special = {"alpha": real(0.1), "successors": whole(200)}
    by_kind = {int: whole(200), float: real(0.9), bounds.Agent: agent}
    parameters = inspect.signature(formula).parameters.values()
    given = {
        p.name: special.get(p.name, by_kind.get(p.annotation, [agent] * 2)) for p in parameters
    }
    return formula(**given)


@pytest.mark.parametrize("formula", FORMULAS, ids=lambda f: f"{f.__module__}.{f.__name__}")
@pytest.mark.parametrize("whole, real", [(np.uint8, np.float32), (float, np.float16)])
def test_a_bound_does_not_depend_on_the_type_of_its_numbers(formula, whole, real):
    expected = answer(formula, int, lambda x: float(real(x)))
    assert repr(answer(formula, whole, real)) == repr(expected)


def test_a_count_may_be_written_with_an_exponent():
    def results(thousand):
        return (
            tasks.measure_samples(tasks.independent_regret, 0.2, 0.2, limit=1000 * thousand),
            tabular.run_rmax(tabular.river_swim(), 16, thousand).total_reward,
            shaping.shape(shaping.WindowGame(episode_length=thousand), 5, episodes=2).total_reward,
            tabular.run_rmax(tabular.river_swim(), 16, 2000).curve(bins=thousand)[1].tolist(),
            tabular.river_swim().env(episode_length=thousand).episode_length,
            tasks.NoisyArithmetic().sample(points=thousand)[1].sum(),
            studies.Study("s", "", list, {"seed": [thousand]}).grid,
        )

    assert repr(results(1e3)) == repr(results(1000))
    for wrong in (2.5, np.inf, np.nan, np.True_):
        with pytest.raises(ValueError, match="steps must be a whole number"):
            tabular.run_rmax(tabular.river_swim(), 16, wrong)


@pytest.mark.parametrize("votes", [10**7, 10**8, 2**31 + 1, 10**12, 1e15])
@pytest.mark.parametrize("deviations", [0.05, 2])
def test_a_huge_majority_errs_as_the_normal_limit_says(votes, deviations):
    error = tasks.majority_error(votes, gap=deviations / (2 * votes**0.5))
    assert error == pytest.approx(stats.norm.sf(deviations), rel=1e-5)
