from newsroom.jobs.celery import app
from newsroom.posts import counting


@app.task(name="posts.merge_counts")
def merge_counts() -> None:
    counting.merge_counts()
