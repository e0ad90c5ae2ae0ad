"""Full-text search of posts, with query expansion and a linear ranking model."""
