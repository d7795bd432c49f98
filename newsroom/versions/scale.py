"""Pages give scores and thresholds out of 100, as the cards do. The API and files keep 0 to 1."""

TOP = 100


def out_of_100(score: float) -> str:
    return f"{round(TOP * score, 1):g}"
