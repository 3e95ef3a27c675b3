"""`sparring`, with numbers 9 and 10 played by the network that train_attackers.py saved in the current directory."""

import numpy as np
from attackers_policy import OPTIONS, create_policy

from octokick.envs import create_decide_hook

SETTINGS = {"learner": "sparring"}
decide = create_decide_hook(create_policy(list(np.load("attackers.npz").values())), "offense", **OPTIONS)
