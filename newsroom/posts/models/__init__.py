from newsroom.posts.models.annotation import Annotation
from newsroom.posts.models.post import Lane, Post

__all__ = ["Annotation", "Lane", "Post"]
