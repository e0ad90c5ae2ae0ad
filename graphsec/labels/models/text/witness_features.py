"""Event-independent features of first-hand and second-hand reports.

Training sets cover few events and languages. Multilingual lexicons let a weight that was learned
from "my street" apply to "mi calle" too. Saved models depend on the order of the features.
"""

import numpy as np
import polars as pl

from graphsec.text.tokenisation import HAN_RANGES, LINK_PATTERN

# English, Spanish, Italian, Portuguese, French, Tagalog and Chinese. `*` matches any suffix.
LEXICONS = {
    "first person singular": "i im my me mine yo mi mis estoy io mio mia eu meu minha je "
    "mon ako ko 我",
    "first person plural": "we our us nosotros nuestr* noi nostr* noss* nous notre "
    "kami namin tayo 我们",
    "proximity": "here outside window house home street st ave road backyard downtown aquí aqui "
    "acá casa calle qui qua ici dito bahay 这里 外面 窗 楼下 家里",
    "present time": "now just still today tonight morning ahora adesso ora agora maintenant "
    "ngayon 现在 刚 今天",
    "perception": "see saw seen hear heard feel felt smell* view look looks vi veo visto senti* "
    "sentí vu entendu 看到 听到 感觉",
    "media": "photo* pic pics picture* foto* video instagr* 照片 视频",
    "sympathy": "pray* thoughts rip condol* god donat* victim* dios víctim* vittim* deus vítim* "
    "祈 默哀 捐",
    "reporting": "breaking news say says said report* official* police via killed dead death toll "
    "update muertos morti mortos morts 报道 记者 据悉 死亡",
}
PATTERNS = {
    "link": LINK_PATTERN,
    "repost": r"^RT @",
    "reply": r"^@",
    "headline": r"[a-zA-Z]: [A-Z]",
    "title case": r"( [A-Z][a-z]+){4}",
    "truncation": r"(\.\.\.|…) http",
    "trailing hashtag and link": r"#\S+ http\S+$",
    "lower-case start": r"^[a-z]",
    "exclamation": r"[!！]",
    "question": r"[?？]",
    "emoticon": r"[:;]-?[()DP]|\p{Emoji_Presentation}",
    "number": r" [0-9]+ ",
    "hashtag": "#",
}
MAX_LENGTH = 140  # characters; the length feature saturates here


def compute_witness_features(texts: pl.Series) -> np.ndarray:
    """Return a row of features per text, each between 0 and about 2."""
    text = pl.col("text")
    words = (
        text.str.to_lowercase().str.replace_all(LINK_PATTERN, "").str.replace_all(r"\P{L}+", " ")
    )
    features = [
        *(pl.col("words").str.contains_any(_parse_lexicon(entry)) for entry in LEXICONS.values()),
        *map(text.str.contains, PATTERNS.values()),
        2 * text.str.len_chars().clip(upper_bound=MAX_LENGTH) / MAX_LENGTH,
        text.str.count_matches("#", literal=True).clip(upper_bound=8).log1p(),
    ]
    rows = pl.DataFrame({"text": texts.fill_null("")}).with_columns(words=" " + words + " ")
    columns = (feature.cast(pl.Float32).alias(str(index)) for index, feature in enumerate(features))
    return rows.select(columns).to_numpy()


def _parse_lexicon(lexicon: str) -> list[str]:
    """Return the substring to search for each word: delimited by spaces, unless it is Chinese."""
    words = pl.Series(lexicon.split())
    delimited = (" " + words + " ").str.replace("* ", "", literal=True)
    return words.zip_with(words.str.contains(f"[{HAN_RANGES}]"), delimited).to_list()
