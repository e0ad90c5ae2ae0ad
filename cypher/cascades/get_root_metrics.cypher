// The stored tree metrics of some roots.
// $nodes: the roots' node ids
UNWIND $nodes AS node
MATCH (root) WHERE id(root) = node
WITH collect(root) AS roots
RETURN [root IN roots | id(root)] AS node,
       [root IN roots | root.network] AS network,
       [root IN roots | root.id] AS root,
       [root IN roots | root.size] AS size,
       [root IN roots | root.depth] AS depth,
       [root IN roots | root.max_breadth] AS max_breadth,
       [root IN roots | root.forwarders] AS forwarders,
       [root IN roots | root.reach] AS reach,
       [root IN roots | root.structural_virality] AS structural_virality,
       [root IN roots | root.incomplete] AS incomplete,
       [root IN roots | root.created_at.epochMillis] AS created_at,
       [root IN roots | root.event] AS event,
       [root IN roots | root.rumour_label] AS rumour_label
