"""The data that every mock API serves.

Follows: a -> b -> c -> d, e -> a, and optout <-> a. The account "optout" has opted out.
"""

OPTED_OUT = "optout"
FOLLOWS = [("a", "b"), ("b", "c"), ("c", "d"), ("e", "a"), (OPTED_OUT, "a"), ("a", OPTED_OUT)]
# id -> (author, id of the parent, id of the quoted post)
POSTS = {
    1: ("a", None, None),
    2: ("b", 1, None),
    3: (OPTED_OUT, 2, None),
    4: ("c", 3, None),
    5: ("d", 4, None),
    6: ("e", None, 2),
    7: ("a", 6, None),
    8: ("a", None, None),
    9: ("a", None, None),
    10: ("b", None, 3),
}
OPTED_OUT_TEXT = "text of the optout account"
REPOSTERS = {1: ["c", OPTED_OUT, "d"], 5: ["e"]}
COLLECTABLE_TREE = {1, 2, 4, 5, 6, 7}  # the tree of post 1, without post 3 and its quote
PAGE_SIZE = 2  # fewer items than requested, which real servers may return too


def get_author(post):
    return POSTS[post][0]


def get_text(post):
    return OPTED_OUT_TEXT if get_author(post) == OPTED_OUT else f"flood {post}"


def list_posts(name):
    return [post for post in POSTS if get_author(post) == name]


def list_replies(post):
    return [reply for reply, (_, parent, _) in POSTS.items() if parent == post]


def list_quotes(post):
    return [quote for quote, (_, _, quoted) in POSTS.items() if quoted == post]


def list_ancestors(post):
    parent = POSTS[post][1]
    return [*list_ancestors(parent), parent] if parent else []


def list_following(name):
    return [target for source, target in FOLLOWS if source == name]


def list_followers(name):
    return [source for source, target in FOLLOWS if target == name]


def get_page(items, cursor):
    """Return the page of `items` at `cursor`, and the next cursor or None."""
    start = int(cursor or 0)
    stop = start + PAGE_SIZE
    return items[start:stop], str(stop) if stop < len(items) else None
