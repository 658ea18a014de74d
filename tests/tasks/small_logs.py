"""Two small logs, and the ways to save one, for the tests of the reader."""

import pandas as pd

HEADER = "prompt,reward,reward_1,reward_2\n"
CLEAN = HEADER + "a,0.5,0.25,1\nb,1,0,0.75\n"
VALUES = [[0.5, 0.25, 1], [1, 0, 0.75]]
WIDE = pd.DataFrame(
    {"prompt": ["a", "a", "b"], "task": [1, 0, 0.5], "plan": [1, 0.25, 0], "solve": [0.75, 0, 1]}
)
EXPECTED = WIDE.iloc[:, 1:].to_numpy().tolist()
WRITERS = {
    "a.csv": lambda table, path: table.to_csv(path, index=False),
    "a.jsonl": lambda table, path: table.to_json(path, orient="records", lines=True),
    "a.json": lambda table, path: table.to_json(path, orient="records", indent=2),
    "a.parquet": pd.DataFrame.to_parquet,
}
