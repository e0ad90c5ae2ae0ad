// Return a systematic sample of the posts' texts. Posts are sampled by node id, so that no property
// of the others is read, and oversampled by a factor of 4, because some have no text.
// $sample_size: the approximate maximum number of texts
WITH COUNT { (:Post) } / (4 * $sample_size) + 1 AS step
MATCH (post:Post) WHERE id(post) % step = 0
WITH collect(CASE WHEN post:Graphsec THEN post.text END) AS texts
RETURN [index IN range(0, size(texts) - 1, size(texts) / $sample_size + 1) | texts[index]] AS text
