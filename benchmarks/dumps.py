"""Synthetic JSON Lines dumps, with the keys and sizes of real ones."""

import time
from pathlib import Path
from random import Random

import msgspec

WORDS = "flood river bridge closed help water street rain tonight the a is in &amp; café 🌧".split()  # noqa: SIM905


def write_dump(path: Path, format: str, megabytes: int) -> None:
    rng = Random(0)
    with path.open("wb") as file:
        while file.tell() < megabytes * 10**6:
            file.write(msgspec.json.encode(RECORD_FACTORIES[format](rng)) + b"\n")


def make_tweet(rng: Random, allow_retweet: bool = True) -> dict:
    """Return an API v1.1 tweet. With `allow_retweet`, it is a retweet with probability 0.5."""
    post_id = rng.getrandbits(60)
    parent_id = rng.getrandbits(60) if rng.random() < 0.2 else None
    link = {
        "url": "https://t.co/abcdefghij",
        "expanded_url": f"http://www.example.org/news/{rng.getrandbits(20)}?utm_source=x",
        "display_url": "example.org/news/…",
        "indices": [90, 113],
    }
    record = {
        "created_at": _sample_x_timestamp(rng),
        "id": post_id,
        "id_str": str(post_id),
        "full_text": _sample_text(rng, 25),
        "display_text_range": [0, 140],
        "entities": {
            "hashtags": [{"text": "Flood", "indices": [0, 6]}] * (rng.random() < 0.3),
            "symbols": [],
            "user_mentions": [{"screen_name": "desk", "name": "Desk", "id": 1, "indices": [3, 8]}],
            "urls": [link] * (rng.random() < 0.3),
        },
        "source": '<a href="https://example.org/download/phone" rel="nofollow">A phone</a>',
        "in_reply_to_status_id": parent_id,
        "in_reply_to_status_id_str": parent_id and str(parent_id),
        "user": _make_account(rng),
        "retweet_count": rng.getrandbits(8),
        "favorite_count": rng.getrandbits(8),
        "lang": "en",
        **_fill_keys("in_reply_to_user_id in_reply_to_user_id_str in_reply_to_screen_name", None),
        **_fill_keys("geo coordinates place contributors", None),
        **_fill_keys("truncated is_quote_status favorited retweeted possibly_sensitive", False),
    }
    if allow_retweet and rng.random() < 0.5:
        record["retweeted_status"] = make_tweet(rng, allow_retweet=False)
    return record


def make_comment(rng: Random) -> dict:
    """Return a comment in the schema of the monthly Reddit dumps."""
    comment_id, thread_id = f"{rng.getrandbits(32):x}", f"{rng.getrandbits(24):x}"
    link = f" https://example.org/{comment_id}" * (rng.random() < 0.1)
    created_at = 1_600_000_000 + rng.getrandbits(22)
    return {
        "id": comment_id,
        "author": f"user{rng.getrandbits(20)}",
        "author_created_utc": 1_300_000_000 + rng.getrandbits(28),
        "author_fullname": f"t2_{comment_id}",
        "author_flair_type": "text",
        "body": _sample_text(rng, 35) + link,
        "created_utc": created_at,
        "retrieved_on": created_at + 10**6,
        "link_id": f"t3_{thread_id}",
        "parent_id": f"t1_{rng.getrandbits(32):x}",
        "permalink": f"/r/weather/comments/{thread_id}/the_river_is_over_the_bridge/{comment_id}/",
        "subreddit": "weather",
        "subreddit_id": "t5_2qhsp",
        "subreddit_name_prefixed": "r/weather",
        "subreddit_type": "public",
        "gildings": {},
        **_fill_keys("score gilded controversiality total_awards_received", 1),
        **_fill_keys("all_awardings awarders author_flair_richtext treatment_tags", []),
        **_fill_keys("archived author_patreon_flair author_premium can_gild can_mod_post", False),
        **_fill_keys("collapsed edited is_submitter locked no_follow send_replies stickied", False),
        **_fill_keys("associated_award author_flair_background_color author_flair_css_class", None),
        **_fill_keys("author_flair_template_id author_flair_text author_flair_text_color", None),
        **_fill_keys("collapsed_reason comment_type distinguished top_awarded_type", None),
    }


RECORD_FACTORIES = {"x-v1": make_tweet, "reddit": make_comment}


def _make_account(rng: Random) -> dict:
    account_id = rng.getrandbits(30)
    image_url = f"https://images.example.org/profile_images/{account_id}/abcdefgh_normal.jpg"
    return {
        "id": account_id,
        "id_str": str(account_id),
        "name": f"Account {account_id}",
        "screen_name": f"a{account_id}",
        "location": "By the river",
        "description": _sample_text(rng, 15),
        "entities": {"description": {"urls": []}},
        "created_at": _sample_x_timestamp(rng),
        **_fill_keys("followers_count friends_count statuses_count", rng.getrandbits(12)),
        **_fill_keys("listed_count favourites_count", rng.getrandbits(8)),
        **_fill_keys(
            "url utc_offset time_zone lang following follow_request_sent notifications", None
        ),
        **_fill_keys("protected geo_enabled verified contributors_enabled is_translator", False),
        **_fill_keys("is_translation_enabled profile_background_tile has_extended_profile", False),
        **_fill_keys("profile_use_background_image default_profile default_profile_image", False),
        **_fill_keys("profile_image_url profile_image_url_https profile_banner_url", image_url),
        **_fill_keys("profile_background_image_url profile_background_image_url_https", image_url),
        **_fill_keys("profile_background_color profile_link_color profile_text_color", "1DA1F2"),
        **_fill_keys("profile_sidebar_border_color profile_sidebar_fill_color", "C0DEED"),
    }


def _fill_keys(names: str, value: object) -> dict:
    return dict.fromkeys(names.split(), value)


def _sample_text(rng: Random, word_count: int) -> str:
    return " ".join(rng.choices(WORDS, k=word_count))


def _sample_x_timestamp(rng: Random) -> str:
    timestamp = time.gmtime(1_400_000_000 + rng.getrandbits(27))
    return time.strftime("%a %b %d %H:%M:%S +0000 %Y", timestamp)
