"""The names of what can be trained: Hinomi's own model, and each row of the papers' tables.

Nothing here imports PyTorch, so that forms and commands can list the names.
"""

DEFAULT = "hinomi"

# Each name's row in the paper's tables.
MIYAZAKI = {
    "miyazaki": "MeanVector + multi-task",
    "miyazaki-mean-vector": "MeanVector",
    "miyazaki-final-state-multi-task": "FinalState + multi-task",
    "miyazaki-final-state": "FinalState",
    "miyazaki-no-attention-multi-task": "Without attention + multi-task",
    "miyazaki-no-attention": "Without attention",
}
TAKEI = {
    "takei": "MS + Characteristic (3d)",
    "takei-random": "Random sample",
    "takei-mixed": "Mixed sample (MS)",
    "takei-tv": "MS + TV program names",
    "takei-virtual": "MS + Virtual proper nouns",
    "takei-idiom": "MS + idiomatic phrases",
    "takei-1d": "MS + Characteristic (1d)",
    "takei-hypothesis": "MS + Hypothesis Expression (HE)",
    "takei-all": "MS + All features (3d + HE)",
}
NAMES = (DEFAULT, *MIYAZAKI, *TAKEI)
