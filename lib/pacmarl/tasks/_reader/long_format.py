"""Logs with a row for each agent of each rollout."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pacmarl.tasks._reader import logs
from pacmarl.tasks._reader.cells import shown
from pacmarl.tasks._reader.logs import Log

MAX_AGENTS = 100
_IGNORE = 'if each row is a whole rollout, give --role ""'


def has_several_roles(log: Log) -> bool:
    return "role" in log.labels and log.labels.role.nunique() > 1


def widen(log: Log) -> Log:
    """A row a rollout, with the last column of rewards spread into one for each agent.

    A column before it is the task's reward, which a rollout's rows must agree on.
    """
    role, column = log.labels.role.cat, log.columns["role"]
    agents, codes = list(map(shown, role.categories)), role.codes.to_numpy()
    log.refuse(codes < 0, column, f"the agent's name is missing; {_IGNORE}")
    log.refuse(codes >= MAX_AGENTS, column, f"it names over {MAX_AGENTS} agents; {_IGNORE}")
    named = "rollout" in log.labels
    rollout = _by_name(log, codes) if named else _by_order(log, codes, len(agents))
    first = np.unique(rollout, return_index=True)[1]
    values = np.full((len(first), len(agents)), np.nan)
    values[rollout, codes] = log.rewards.iloc[:, -1]
    wide = pd.DataFrame(values, log.rewards.index[first], agents)
    for name, given in log.rewards.iloc[:, :-1].items():
        task = given.groupby(rollout).first().to_numpy()
        message = f"it differs between the rows of one rollout; give --rollout, or {_IGNORE}"
        log.refuse(np.abs(given.to_numpy() - task[rollout]) > 0, name, message)
        wide.insert(0, name, task, allow_duplicates=True)
    note = f"Read {len(codes):,} rows, one for each {column!r}, as {len(first):,} rollouts."
    if not named:
        note += " They were matched by their order; if a column names the rollout, give --rollout."
    return replace(log, rewards=wide, labels=log.labels.iloc[first], notes=(*log.notes, note))


def one_role(log: Log, name: str | None = None) -> Log:
    """The rows of the agent called `name`, or of any one agent if they all score alike."""
    roles, column = log.labels.role, log.columns["role"]
    agents = list(map(shown, roles.cat.categories))
    listed = ", ".join(map(repr, agents[:12]))
    if name is None:
        means = log.rewards.iloc[:, 0].groupby(roles.array, observed=True).mean().dropna()
        if np.ptp(means) > 1e-9:
            raise ValueError(
                f"{log.name}: column {log.rewards.columns[0]!r} differs by {column!r} ({listed}); "
                f"name the task's column or one of these with --reward, or {_IGNORE}"
            )
        name = agents[0]
    if (found := logs.find(agents, [name])) is None:
        raise ValueError(f"{log.name}: no column {name!r}, and no such {column!r} among {listed}")
    note = f"Read the rows of {log.name} whose {column!r} is {found!r}."
    kept = log.select(roles.cat.codes.to_numpy() == agents.index(found))
    return replace(kept, notes=(*log.notes, note))


def _turns(group: np.ndarray) -> np.ndarray:
    """How many earlier rows each row's group has."""
    return pd.Series(group).groupby(group).cumcount().to_numpy()


def _by_name(log: Log, agent: np.ndarray) -> np.ndarray:
    # A rollout's name may start afresh with each prompt. If not, each agent may have its own.
    for labels in [("seed", "rollout"), ("file", "seed", "step", "prompt", "rollout")]:
        rollout = log.codes(*labels)
        if not (again := _turns(rollout * MAX_AGENTS + agent) > 0).any():
            break
    log.refuse(again, log.columns["role"], "the agent already has a row in this rollout")
    return rollout


def _by_order(log: Log, agent: np.ndarray, agents: int) -> np.ndarray:
    """An agent's nth row for a prompt belongs to its nth rollout, if the order is regular."""
    group, column = log.codes("file", "seed", "step", "prompt"), log.columns["role"]
    turn, place = _turns(group * agents + agent), _turns(group)
    rollout = pd.factorize(group * (turn.max() + 1) + turn)[0]
    advice = f"name the --rollout column, or {_IGNORE}"
    short = np.bincount(rollout)[rollout] < agents
    log.refuse(short, column, f"not every agent has a row to go with this one; {advice}")
    by_rollout, by_agent = place // agents, place % (np.bincount(group) // agents)[group]
    if (turn != by_agent).any():
        log.refuse(turn != by_rollout, column, f"the rows are in no regular order; {advice}")
    return rollout
