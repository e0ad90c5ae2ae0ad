// Index the text of posts. The cjk analyser splits English into words and Chinese into bigrams.
CREATE FULLTEXT INDEX post_text IF NOT EXISTS FOR (p:Post) ON EACH [p.text]
OPTIONS {indexConfig: {`fulltext.analyzer`: 'cjk'}}
