// The properties, author and parent of some posts. `flag` marks an unreliable timestamp.
// $nodes: the posts' node ids
// $node_labels: the node labels to return in `labels`, in lower case
UNWIND $nodes AS node
MATCH (post) WHERE id(post) = node
OPTIONAL MATCH (post)<-[:POSTED]-(author)
OPTIONAL MATCH (post)-[edge:FORWARDS]->(parent)
WITH post, author, parent,
     CASE WHEN post:Missing THEN 'missing' WHEN edge.older_than_parent THEN 'older than its parent'
          ELSE post.flag END AS flag
WITH collect({post: post, author: author, parent: parent, flag: flag}) AS rows
RETURN [row IN rows | id(row.post)] AS node,
       [row IN rows | id(row.author)] AS author_node,
       [row IN rows | id(row.parent)] AS parent_node,
       [row IN rows | row.post.network] AS network,
       [row IN rows | row.post.id] AS id,
       [row IN rows | row.post.created_at.epochMillis] AS created_at,
       [row IN rows | row.author.id] AS author,
       [row IN rows | row.author.handle] AS handle,
       [row IN rows | row.post.kind] AS kind,
       [row IN rows | row.parent.id] AS parent,
       [row IN rows | [label IN labels(row.post) WHERE label IN $node_labels | toLower(label)]]
         AS labels,
       [row IN rows | row.flag] AS flag,
       [row IN rows | row.post.text] AS text,
       [row IN rows | row.post.url] AS url
