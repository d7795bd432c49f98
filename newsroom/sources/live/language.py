import re

from newsroom.posts.incoming import IncomingPost

# One katakana alone is more often a face, as in ¯\_(ツ)_/¯.
_KANA = re.compile("[ぁ-ゖ]|[ァ-ヺｦ-ﾝ][ァ-ヺーｦ-ﾟ]")
_HAN = re.compile("[一-鿿]")


def is_japanese(post: IncomingPost) -> bool:
    """By the text first: a declared language is often only that of the author's app."""
    if _KANA.search(post.text):
        return True
    if post.language.startswith(("zh", "ko")) or not (han := "".join(_HAN.findall(post.text))):
        return False
    # A witness may write just 地震 or 停電. Chinese soon uses a character that Japan does not.
    return post.language.startswith("ja") or b"?" not in han.encode("cp932", errors="replace")
